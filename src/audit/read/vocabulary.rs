//! The words that rules are written in: English and Chinese, and the commonest of some other languages.

use super::cues::*;
use crate::audit::lexicon::Lexicon;

/// The longest phrase wins, with the cues of all its rows. The first row has words that only look as if they held a cue.
#[rustfmt::skip]
const PHRASES: &[(Cues, &str)] = &[
    (WORD, "不同|不少|不断|不错|不再|重要|主要|摘要|要点|需求|等级|等待|幂等|相等|请求|申请|邀请|中间件|中文|中心|\
        中断|未来|未知|无效|无关|无用|无需|优先|存储|在线|到期|若干|将近|会话|对接|后端|前端|后台|前台|上传|下载|\
        上下文|上限|下单|内容|内存|内部|从而|里程碑|目的|非法|没用|发布会|消息推送|表单提交|提交按钮|过期|过滤|过程|\
        期待|应用|响应|得到|再现|push notification|push notifications|clean up|cleaned up|clean-up|merge conflict|\
        merge conflicts|release notes|build script|build system|next to|as well|up to|set of|head of|commit message|\
        commit messages|commit hook|pre-commit|ed25519|test plan|a todo|功能|性能|智能|思想|能力|不再使用|未使用|不用|说明|\
        级别|类别|识别|区别|分别|特别|别名|对应|相应|适应|概要|必要|简要|机会|会员|会议|获得|取得|超时|时间|实时|定时|\
        时区|后缀|前缀|模拟|虚拟|技能"),
    (ARROW, "→|->|=>|⇒"),
    (NUMBER, "one|two|three|four|five|两个|三个"),
    (STOP, ".|!|?|。|！|？"),
    (COMMA, ",|，|、|·|•"),
    (COLON, ":|：|="),
    (DASH, "—|——|–|-|--"),
    (OPEN, "(|（|[|【"),
    (CLOSE, ")|）|]|】"),
    (QUOTE, "\"|“|”|「|」"),
    (AND, "and|&|+|plus|as well as|along with|then|和|与|及|以及|并|并且|且|然后|и|und|et"),
    (OR, "or|nor|/|或|或者"),
    (BUT, ";|；|but|however|though|although|so|because|while|whereas|但|但是|不过|所以|因为|因此|而|since it|\
        since they|since that|since nothing|since we|since i|since the|as it|as they"),
    (WHICH, "which|that|where|who|why|how"),
    (FILLER, "the|a|an|its|our|my|this|these|those|一个|这个|该|这些|i|we|it|they|i've|we've|has|have|had|also|just|\
        yet|again|still|already|successfully|fully|completely|entirely|finally|local|locally|cleanly|currently|only|\
        too|really|actually|indeed|safely|here|there|today|anymore|any more|so far|as of now|at all|do|does|did|got|\
        get|gets|status|state|result|results|outcome|git|me|them|any|some|several|various|very|totally|properly|\
        itself|manually|我|我们|也|还|仍|仍然|尚|暂|暂时|均|已|已经|了|过|被|把|将|目前|本地|状态|结果|个|条|项|次|\
        任何|本次|这次|彻底|完全|顺利|均已|依然|还是|对|进行|last|first|since then|ever|上去|起来|一下|as requested|\
        as planned|as expected|as discussed|as agreed|in progress|on purpose|按要求|按计划|按预期|很|非常|比较|挺|\
        确实|就|now fully|done|completed|complete|finished|this session|完成|已完成|完毕|好|共|总共|一共|named|called|\
        name|existing"),
    (BE, "is|are|am|be|been|being|was|were|it's|that's|there's|i'm|we're|'s|'re|remains|remain|stays|looks|shows|show|\
        reports|came back|comes back|sits|sitting|left|是|为|处于|保持|显示|有|everything's"),
    (WAS, "was|were|had"),
    (IN, "in|inside|within|under|at|@|as|在|于|位于|в|dans|en|em|im"),
    (ON, "on|onto"),
    (TO, "to|into|→|->|=>|⇒|到|至|入|进|为|成|写入|加入|放入|加到|写到"),
    (FROM, "from|out of|since|off|on top of|based on|from under|从|自|基于"),
    (OF, "of|for|with|by|about|via|through|against|using|per|around|unlike|用|关于|针对"),
    (INNER, "'s|의|の|的|中|里|内|下|上|里面|中的|里的|内的|下的|上的"),
    (NOT, "not|never|no longer|isn't|aren't|wasn't|weren't|hasn't|haven't|hadn't|doesn't|didn't|don't|can't|cannot|\
        couldn't|no|nothing|none|neither|without|zero|不|未|没|没有|无|无法|不能|尚未|还没|并未|并非|暂未|不再|\
        not yet|hardly|no way|yet to be|no longer a|no longer an|no more|nicht|kein|keine|не|нет|pas|não|sin|sem"),
    (NONE, "no|nothing|none|neither|zero|没有|无|no longer a|no longer an|no more"),
    (YES, "yes|true|done|✅|✔|✓|☑|🟢|是|完成"),
    (NO, "no|not yet|false|none|nothing|pending|❌|✗|✘|🔴|否|无|没有"),
    (TICK, "✅|✔|✓|☑|🟢|❌|✗|✘|🔴"),
    (ALL, "all|everything|everything's|every|both|whole|entire|full|anything|全部|所有|全|都|一切|全量|整个|\
        all checks"),
    (AGENDA, "plan|plans|next|later|future|remaining|follow-up|follow-ups|followup|backlog|roadmap|proposal|idea|\
        ideas|optional|goal|aim|criteria|acceptance|requirement|requirements|checklist|policy|alternative|expected|\
        scheduled|waiting|deferred|目标|计划|预期|要求"),
    (PLAN, "will|won't|i'll|we'll|you'll|it'll|shall|should|shouldn't|must|mustn't|would|wouldn't|could|planned|\
        planning|going to|about to|intend|intends|want|wants|wanted|let's|please|todo|to-do|to do|tbd|upcoming|\
        eventually|tomorrow|proposed|optionally|consider|considering|to be|have to|has to|yet to|ready to|ready for|\
        awaiting|expect|expects|supposed to|meant to|make sure|be sure|ensure|so that|in order to|target:|verify by|\
        to verify|to check|to confirm|to reproduce|done when|definition of done|remember to|not started|do not|avoid|\
        suggest|suggested|recommend|recommended|to create|to add|to write|to delete|to remove|to make|to get|to keep|\
        trying to|⬜|☐|⏳|🔲|🔜|📋|将要|将会|将在|即将|会|要|打算|准备|请|待|待办|下一步|接下来|后续|稍后|之后再|以后|\
        记得|务必|必须|确保|应|应当|建议|考虑|不要|别|勿|禁止|切勿|期望|验收|验证方式|拟|再|先|以便|才能|未开始|希望|\
        想|需求是|asked|asks|requested|only when|only if|option a|option b|alternatively|blocked on|unless|\
        checks that|verifies that|ensures|asserts|enforces|guarantees|prefer|prefers|discussed|talked about|\
        thinking of|thinking about|forgot to|meant|failed to|try to|worth|i'd|we'd|you'd|gonna|wanna|ought to|\
        had better|yet to be|plan to|getting|making sure|out of scope|non-goals|postponed|not done|left to do|ideally|\
        范围之外|暂缓|未完成|important that|essential that|precondition|prerequisite|verify:|confirm:|try:|run:|\
        expected to|用户要求|to come|belongs in|goes in|to use|is being|are being|留到|留给|下一轮|下一阶段|下次|予定|\
        未作成|예정|muss|soll|sollte|geplant|als nächstes|il faut|à faire|à créer|prochaine|falta|pendiente|pendente|\
        próximo|próximos|próxima|нужно|надо|план|次は|未実装|필요|nächste|noch zu"),
    (NEED, "need|needs|needed|require|requires|required|需|需要|还需|还要|得|can|可以|能"),
    (IF, "if|once|when|whenever|unless|until|till|whether|in case|assuming|provided|as soon as|otherwise|before|如果|\
        若|假如|一旦|除非|直到|是否|否则|等到|只要|万一"),
    (AFTER, "after|afterwards|后|之后|时|前|的话"),
    (DOUBT, "?|？|maybe|perhaps|probably|possibly|likely|presumably|apparently|supposedly|hopefully|may|might|think|\
        thought|believe|guess|suspect|assume|assumed|assumption|seems|seem|seemed|appears|appear|hope|unsure|not sure|\
        not certain|uncertain|unclear|unknown|unverified|unconfirmed|untested|not verified|not confirmed|not checked|\
        haven't verified|haven't checked|haven't confirmed|didn't check|didn't verify|did not check|did not verify|\
        don't know|do not know|no idea|can't tell|can't confirm|cannot confirm|can't remember|don't remember|doubt|\
        iirc|afaik|from memory|in theory|可能|也许|或许|大概|应该|似乎|好像|估计|不确定|不清楚|不知道|未验证|未确认|\
        没验证|没确认|待确认|待验证|猜测|怀疑|假设|吗|记不清|nobody|no one|wonder|wondering|unable to|trust|理论上"),
    (HEARSAY, "said|says|say|saying|claimed|claims|claim|claiming|stated|told|according to|mentions|mentioned|\
        refers to|referred to|wrongly|falsely|incorrectly|mistakenly|not true|untrue|hallucinated|invented|typo for|\
        pretend|previous note|last note|old note|previous handoff|previous handover|last handoff|last handover|声称|\
        据说|宣称|说|提到|写着|误以为|以为|误称|不属实"),
    (PAST, "earlier|previously|formerly|originally|initially|at first|used to|at the time|at one point|back then|\
        at the start|at session start|had been|yesterday|last week|last time|temporarily|briefly|tried|attempted|\
        considered|rejected|abandoned|discarded|reverted|rolled back|decided against|ruled out|dead end|dead ends|\
        obsolete:|old:|before:|was:|old path|old name|之前|此前|先前|以前|原来|原先|原本|起初|最初|一开始|曾|曾经|\
        当时|昨天|上次|尝试|试过|放弃|回滚|否决|didn't work|did not work|what failed|failed attempts|\
        failed approaches|threw away|threw it away|ex|踩坑|走不通|废弃|已废弃|削除|廃止|삭제|제거|удалён|удален|удалена|удалены|удалил|gelöscht|\
        entfernt|supprimé|supprimée|eliminado|borrado|removido|rimosso|verwijderd"),
    (CREATE | DONE, "を追加しました|を追加した|を作成しました|を作成した|を実装しました|を実装した|추가했습니다|\
        추가함"),
    (CHANGE | DONE, "を修正しました|を修正した|を更新しました|を更新した|を変更しました|を変更した|수정했습니다|\
        수정함"),
    (NOW, "now|currently|already|现在|现已|目前|当前|已|已经"),
    (DONE, "done|completed|complete|finished|accomplished|shipped|what was done|what i did|what we did|what changed|\
        changes made|this session|✅|✔|✓|☑|已|已经|了|完成|已完成|完毕|做完|fertig|erledigt|completado|hecho|concluído|\
        сделано|完了|완료|delivered|implemented"),
    (EXAMPLE, "e.g.|e.g|eg|for example|for instance|such as|like|example:|instead of|rather than|similar to|\
        something like|naming:|naming convention|例如|比如|类似|而不是|而非|placeholder|示例"),
    (EXCEPT, "except|apart from|aside from|other than|besides|all but|some of|part of|parts of|half of|save for|\
        excluding|mostly|most|partly|partially|almost|nearly|rest|everything else|nothing else|other|others|除了|除|\
        其余|其他|其它|大部分|部分|基本|aside|excepted|barring|minus|modulo|notwithstanding|not counting|以外|之外"),
    (ABOUT, "~|≈|about|around|roughly|approximately|approx|near|over|at least|more than|约|大约|左右|附近|多"),
    (ELSEWHERE, "upstream repo|upstream's|upstream project|upstream commit|upstream fix|upstream library|other repo|\
        another repo|separate repo|different repo|sibling repo|other repository|another repository|\
        separate repository|other project|another project|different project|sibling|their repo|their commit|\
        their fork|external repo|his fork|her fork|a fork|'s fork|vendor's|other machine|another machine|my laptop|\
        on the server|on the host|on the vps|on the vm|on the device|remote host|remote server|in production|\
        on production|on prod|in prod|on staging|in staging|in the container|inside the container|outside the repo|\
        outside this repo|not in this repo|另一个仓库|其他仓库|别的仓库|另一个项目|其他项目|上游|第三方|服务器上|\
        另一台|容器内|容器里|独立仓库|单独的仓库|别的项目"),
    (RUNTIME, "writes|generates|creates|produces|emits|outputs|saves|downloads|dumps|exports to|generated|written to|\
        saved to|saved as|lands in|goes to|go to|output|at runtime|at run time|at startup|on startup|on first|\
        looks for|falls back to|gitignored|git-ignored|ignored|生成|写入|输出|导出到|保存到|运行时|启动时|下载到|\
        auto-created|auto-generated|autogenerated|stash|stashed"),
    (BASE, "add|create|write|implement|introduce|make|extract|scaffold|generate|delete|remove|drop|rename|move|\
        replace|edit|update|modify|change|fix|refactor|rewrite|extend|patch|open|read|see|review|inspect|look|start|\
        continue|finish|resume|run|rerun|re-run|push|commit|merge|rebase|squash|deploy|publish|rebuild|check|verify|\
        confirm|try|use|keep|leave|wire|copy|switch|checkout|check out|cut|stop|restart|install|configure|enable|\
        disable|bump|ask|wait|decide|investigate|get|revert|cherry-pick|stage|pull|define|set up|don't|never|always|\
        migrate|convert|expose|register|apply|land|ship|save|place|give|turn|运行|执行|检查|确认|验证|跑|继续|使用|\
        set|put"),
    (VISIT, "edit|open|read|see|review|inspect|look|modify|refactor|fix|extend|patch|start|continue|finish|resume|\
        编辑|打开|阅读|查看|参见|详见|见|参考|修改|copy|run|use|start with|continue with"),
    (CREATE, "추가|생성|작성|구현|追加|作成|実装|anlegen|erstellen|hinzufügen|crear|criar|agregar|adicionar|créer|\
        ajouter|écrire|создать|добавить|add|adds|added|adding|create|created|creating|write|wrote|written|implement|implements|implemented|\
        introduce|introduces|introduced|new|made|extract|extracted|scaffold|scaffolded|authored|drafted|put|placed|\
        defined|restored|set up|新增|新建|添加|增加|创建|加入|加|编写|写|实现|补充|补|引入|新|抽出|提取|写入|放入|\
        加到|写到|i generated|we generated|built|to add|to create|to write|to come|tbd|proposed|未作成"),
    (CHANGE, "edit|edits|edited|update|updates|updated|modify|modifies|modified|change|changes|changed|fix|fixes|\
        fixed|refactor|refactors|refactored|rewrite|rewrote|rewritten|reworked|extended|patched|touches|touched|touch|\
        tweaked|adjusted|bumped|wired|documented|configured|enabled|set|split|simplified|corrected|improved|\
        cleaned up|修改|更新|改|改动|修复|修正|重构|重写|调整|优化|配置|设置|改好|涉及|变更|raised|lowered|increased|\
        reduced|turned on|upgraded"),
    (DELETE, "delete|deletes|deleted|remove|removes|removed|drop|drops|dropped|gone|got rid of|ripped out|nuked|\
        purged|erased|axed|killed|pruned|scrapped|retired|eliminated|took out|cleaned out|rm'd|git rm|🗑|删除|删掉|删|移除|\
        去掉|清除|删去"),
    (MOVE, "move|moves|moved|relocated|移动|移|迁移|挪|搬"),
    (MOVE | REPLACE, "rename|renames|renamed|重命名|改名|更名"),
    (REPLACE, "replace|replaces|replaced|replacing|superseded|supersedes|folded|inlined|split|consolidated|替换|取代|\
        代替|拆分|converted|became|ported|swapped|migrated"),
    (EXIST, "exist|exists|present|in place|存在"),
    (EXIST | UN, "missing|absent|nonexistent|unset|缺失|缺少"),
    (HOLD, "defines|define|documents|defined|declares|declared|exports|exported|contains|contain|holds|has|have|\
        includes|provides|exposes|implements|implemented|lives|live|located|gained|gains|got|sets|定义|包含|导出|提供|\
        位于|有|声明|listed|found|stored|kept|specified|handled|registered|you'll find|you will find|you can find|\
        can be found"),
    (COMMITTED, "committed|checked in|commit|提交"),
    (COMMITTED | UN, "uncommitted|un-committed|unstaged|local changes|local edits|local modifications|pending changes|\
        outstanding changes|to commit|left to commit|working tree only|still local changes|still local edits|\
        still local modifications|dirty"),
    (TRACKED, "tracked|跟踪|追踪"),
    (TRACKED | UN, "untracked"),
    (STAGED, "staged|暂存"),
    (PUSH, "push|pushed|force-pushed|推送|推|プッシュ済み|推上去|推上|推到|the remote has|origin has|remote has"),
    (PUSH | UN, "unpushed|un-pushed|local only|local-only|only local|only exists locally|exists only locally|to push|\
        left to push|waiting to be pushed|仅在本地|只在本地|exist only locally|only exist locally|\
        only on this machine|still local|are local|is local|not on the remote"),
    (MERGE, "merge|merged|squash-merged|fast-forwarded|landed|合并|合入|并入|合"),
    (MERGE | UN, "unmerged"),
    (CLEAN, "clean|pristine|干净|清洁"),
    (CLEAN | UN, "dirty|脏"),
    (AHEAD, "ahead|领先|超前"),
    (SYNCED, "up to date|up-to-date|in sync|synced|even with|level with|matches|同步|一致"),
    (FILLER | NOW, "right now|at the moment|at present"),
    (RUNNING, "running|up|healthy|started|restarted|runs|运行|运行中|正在运行|在运行|启动|在跑|跑着"),
    (RUNNING | UN, "stopped|exited|down|shut down|停止|停|退出|关闭"),
    (CURRENT, "current|currently|checked out|switched|working|active|i'm|we're|we are|i am|you're|you are|still|now|\
        当前|目前|现在|切换|切|所在"),
    (FILE, "file|files|folder|directory|dir|module|script|path|doc|page|migration|文件|目录|文件夹|模块|脚本"),
    (COMMIT, "commit|commits|sha|rev|revision|提交|コミット|커밋"),
    (HEAD | COMMIT, "head|tip|last commit|latest commit|newest commit|current commit|most recent commit|head commit|\
        最新提交|最后提交|最近提交|最新的提交|最后一次提交|最近一次提交|当前提交"),
    (BRANCH, "branch|branches|分支|ブランチ|브랜치|ветка|ветке|rama|branche"),
    (TRUNK, "main|master|trunk|develop|主干|主分支"),
    (REMOTE, "origin|remote|upstream|github|gitlab|远程|远端|远程仓库"),
    (TREE, "working tree|work tree|worktree|working directory|working dir|working copy|workdir|workspace|tree|\
        git status|git state|repo|repository|checkout|工作区|工作树|工作目录|仓库"),
    (WORK, "work|changes|edits|modifications|code|stuff|things|fixes|改动|修改|更改|变更|代码|工作|内容"),
    (SYMBOL, "function|functions|fn|func|method|methods|class|struct|enum|trait|type|interface|helper|helpers|\
        constant|const|component|macro|field|handler|函数|方法|类|结构体|接口|常量|组件|字段|метод|методы|функция|\
        класс|methode|funktion|klasse|fonction|función|método|função|関数|メソッド|함수|hook|hooks"),
    (SETTING, "key|keys|setting|option|flag|variable|var|env var|env|config|entry|配置项|环境变量|变量|键|选项|开关"),
    (IMAGE, "image|images|docker image|container image|镜像|docker|podman"),
    (CONTAINER, "container|containers|docker container|容器"),
    (LINE, "line|lines|loc|行|第|zeile|zeilen|ligne|lignes|línea|líneas|linha|linhas|строка|строки|строке"),
    (OTHER_ID, "pin|pins|pinned|vendored|submodule|submodules|upstream|cherry-picked|子模块|id|uuid|checksum|digest|\
        sha256|sha-256|md5|sha1sum|etag|token|color|colour|job|run|request|trace|session|agent|ticket|order|address|\
        fingerprint|nonce|seed|account|tenant|user|content hash|lockfile hash|file hash|build hash|cache key|\
        deployment|alembic|校验和|编号|颜色|订单|会话|请求|build|event|pod|model|correlation|ipfs"),
    (LOG, "earlier|previously|history|historical|changelog|session log|work log|previous session|previous sessions|earlier sessions|\
        prior session|历史|履歴"),
    (DEFAULT, "default|defaults|value|capped at|默认|默认值|デフォルト|기본값|по умолчанию|standardwert|por defecto|\
        padrão|défaut"),
    (TOLD, "wrote|written|made|built|gone|rewrote|rewritten|got rid of|ripped out|took out|cleaned out|cleaned up|\
        checked in|checked out|split|put|set|up to date|🗑"),
    (RELEASE, "tag|tags|tagged|released|release|shipped|published|标签|发布|发版|タグ|リリース|태그|тег|релиз"),
    (USES, "kept in|managed by|managed with|built with|built on|powered by|depends on|dependency|dependencies|library|\
        package|crate|依赖"),
    (METHOD, "get|post|put|patch|delete|endpoint|endpoints|route|routes|接口|路由"),
];

static LEXICON: Lexicon<Cues, 8192> = Lexicon::new(PHRASES, b'|');

/// The phrases that lower-case `text` starts with, longest first: their lengths and cues.
pub fn phrases(text: &str) -> impl Iterator<Item = (usize, Cues)> {
    let mut known: Vec<(usize, Cues)> = Vec::new();
    for (length, cues) in LEXICON.starting(text) {
        match known.binary_search_by(|(other, _)| length.cmp(other)) {
            Ok(at) => known[at].1 |= cues,
            Err(at) => known.insert(at, (length, cues)),
        }
    }
    known.into_iter().map(|(length, cues)| (length, if cues == WORD { cues } else { cues & !WORD }))
}
