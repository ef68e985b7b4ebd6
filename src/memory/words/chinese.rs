//! Weighs a Chinese sentence as [`super::english`] does an English one. Particles do the work of tense and articles.

/// Each row adds its weight once. `^` ties a cue to the start of a clause, and `$` to its end.
#[rustfmt::skip]
const SIGNS: &[(i8, &str)] = &[
    // Says outright that it lasts.
    (7, "^以后 今后 往后 从现在 下次 记住 记得 规则 规定 规范 约定 原则 说过 说了 ^以後 今後"),
    // Commands or forbids.
    (6, "不要 不许 不准 不得 不允许 禁止 严禁 必须 必須 务必 一律 一定要 永远 始终 千万 勿 只能 只用 只许 统一 优先 尽量 避免 ^别 ^別 ^不能 \
        都别 也别 就别 先别 ^注意 必ず ないで 항상 절대"),
    // Holds for many cases, or names a way of working.
    (3, "所有 都 全部 任何 每 保持 应该 之前 前先 交前 前要 要先 默认 而不是 不用 项目 仓库 我们 只 以内 以上 超过 最多 至少 问我 跟我 改完 做完"),
    // What conventions are about.
    (2, "代码 命名 格式 风格 注释 分支 依赖 变量 字段 单位 缩进 中文 英文 生产 兼容 提交信息"),
    (1, "用 要 是 放 走 写 不 存 按 先"),
    // Asks.
    (-8, "吗$ 嗎$ 呢$ 么$ 没$ ?$ ？$ 为什么 为啥 怎么 什么意思 哪 是不是 能不能 有没有 多少"),
    // Tells what happened.
    (-4, "了 刚 昨天 今天 已经"),
    // Reports trouble.
    (-4, "问题 报错 失败 好像 太 有点 还是 不对 不行 不了 不动$ 不出 不开 不上 不掉 不到 错位 乱 卡 慢 没 又"),
    // Asks for one act.
    (-4, "一下 一点 看下 查下 改下 跑下 吧$ 看看 试试 帮 ^把 ^再 ^先把 ^先看 ^现在 ^接着 ^继续 ^加 ^修 ^看 ^跑 ^给 ^删掉 改成 换成 加个 写个 做个 一个 几个 加一 发个 一些 重新 \
        ^实现 ^去掉 ^升级 ^生成 ^启动 ^部署 ^合并 ^优化 ^分析 ^检查 ^补 ^查"),
    // Points at something.
    (-2, "这 那 這 第 上面 页 按钮 弹窗 点击 显示"),
];

fn clause(clause: &str) -> i8 {
    let has = |cue: &str| match (cue.strip_prefix('^'), cue.strip_suffix('$')) {
        (Some(start), _) => clause.starts_with(start),
        (_, Some(end)) => clause.ends_with(end),
        _ => clause.contains(cue),
    };
    // A verb and its object, with no room to say how.
    let base = if clause.chars().count() < 5 { 0 } else { 2 };
    base + SIGNS.iter().filter(|(_, cues)| cues.split(' ').any(has)).map(|(weight, _)| weight).sum::<i8>()
}

/// The weight of its best clause if that is marked as a rule, else of its worst.
pub(super) fn weigh(sentence: &str) -> i8 {
    let clauses = sentence.split(['，', ',', '；', '：', '。', '！']).map(|it| it.trim().trim_start_matches('请'));
    let weights: Vec<_> = clauses.filter(|it| !super::is_filler(it) && *it != "对了").map(clause).collect();
    let best = weights.iter().max().filter(|best| **best > 2);
    *best.or(weights.iter().min()).unwrap_or(&-8)
}
