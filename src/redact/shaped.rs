//! Secrets that are known by their shape: provider tokens, private keys and credentials in URLs.

use super::{Secret, ahead, is_word_char, run, value, words};

/// What must follow a prefix.
#[derive(Clone, Copy)]
enum Tail {
    /// This many word characters or more.
    Any(usize),
    /// The same, and not a row of words: the prefix also starts ordinary names.
    Random(usize),
    /// Sixteen capitals and digits.
    AwsId,
    /// Parts joined by dots, with this many characters or more.
    Dotted(usize),
}

#[rustfmt::skip]
const TOKENS: &[(&str, &[&str], Tail)] = &[
    ("Anthropic key", &["sk-ant-"], Tail::Any(16)),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], Tail::Any(16)),
    ("API key", &["sk-", "gsk_", "xai-", "pplx-", "r8_", "tvly-", "lin_api_", "ntn_", "sbp_", "sb_secret_", "nfp_",
        "dop_v1_", "dapi", "PMAK-", "glsa_", "sntrys_", "tskey-", "ATATT", "figd_", "nvapi-", "pscale_pw_",
        "pscale_tkn_", "lsv2_", "pul-", "sq0atp-", "sq0csp-", "LTAI", "AKID"], Tail::Random(20)),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Tail::Any(20)),
    ("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-"], Tail::Any(16)),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-1-"], Tail::Any(10)),
    ("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], Tail::Any(12)),
    ("AWS key", &["AKIA", "ASIA"], Tail::AwsId),
    ("Google key", &["AIza", "GOCSPX-"], Tail::Any(24)),
    ("Google key", &["ya29."], Tail::Dotted(20)),
    ("npm token", &["npm_"], Tail::Random(30)),
    ("PyPI token", &["pypi-AgE"], Tail::Any(20)),
    ("Hugging Face token", &["hf_"], Tail::Random(30)),
    ("Docker token", &["dckr_pat_"], Tail::Any(20)),
    ("Shopify token", &["shpat_", "shpss_", "shpca_"], Tail::Any(24)),
    ("SendGrid key", &["SG."], Tail::Dotted(50)),
    ("Doppler token", &["dp.st.", "dp.pt."], Tail::Dotted(30)),
    ("Vault token", &["hvs."], Tail::Dotted(20)),
    ("private key", &["AGE-SECRET-KEY-"], Tail::Any(40)),
    ("JWT", &["eyJ"], Tail::Dotted(30)),
];

/// Addresses whose remaining path is a credential.
const WEBHOOKS: [&str; 5] = [
    "open.feishu.cn/open-apis/bot/v2/hook/",
    "qyapi.weixin.qq.com/cgi-bin/webhook/send?key=",
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    "api.telegram.org/bot",
];

pub(super) fn find(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = Vec::new();
    for (at, word) in words(text) {
        // An escaped newline or a percent escape may run into the token.
        let glued = match text[..at].chars().next_back() {
            Some('\\') => 1,
            Some('%') => word.len().min(2),
            _ => word.len() - word.trim_start_matches(['-', '_']).len(),
        };
        let could_be = word.len() >= 15 || text[at + word.len()..].starts_with('.');
        if could_be && secrets.last().is_none_or(|last| last.at.end <= at) {
            secrets.extend(token(text, at).or_else(|| token(text, at + glued)));
        }
    }
    secrets.extend(text.match_indices(":AA").filter_map(|(at, _)| telegram(text, at)));
    secrets.extend(text.match_indices("://").filter_map(|(at, mark)| in_url(text, at + mark.len())));
    secrets.extend(text.match_indices("-----BEGIN ").filter_map(|(at, mark)| private_key(text, at, at + mark.len())));
    secrets
}

fn token(text: &str, at: usize) -> Option<Secret> {
    TOKENS.iter().find_map(|&(kind, prefixes, shape)| {
        let rest = prefixes.iter().find_map(|prefix| text[at..].strip_prefix(prefix))?;
        let take = |rest| match shape {
            Tail::Dotted(_) => run(rest, |c| is_word_char(c) || c == '.').trim_end_matches('.'),
            _ => run(rest, is_word_char),
        };
        let tail = take(ahead(rest, 256));
        let fits = match shape {
            Tail::Any(least) => tail.len() >= least,
            Tail::Random(least) | Tail::Dotted(least) => tail.len() >= least && value::is_random(tail),
            Tail::AwsId => tail.len() == 16 && tail.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit()),
        };
        (fits && !value::is_placeholder(tail))
            .then(|| Secret { at: at..text.len() - rest.len() + take(rest).len(), kind })
    })
}

/// A bot's number, the colon at `at`, and 35 characters.
fn telegram(text: &str, at: usize) -> Option<Secret> {
    let digits = text[..at].bytes().rev().take(12).take_while(u8::is_ascii_digit).count();
    let tail = run(ahead(&text[at + 1..], 64), is_word_char).len();
    (digits >= 8 && tail == 35).then(|| Secret { at: at - digits..at + 1 + tail, kind: "Telegram token" })
}

/// The credential of the URL whose authority starts at `at`.
fn in_url(text: &str, at: usize) -> Option<Secret> {
    let url = ahead(&text[at..], 512);
    let url = run(url, |c| c.is_ascii_graphic() && !"\"'`".contains(c));
    if let Some(path) = WEBHOOKS.iter().find_map(|hook| url.strip_prefix(hook)) {
        let (start, path) = (at + url.len() - path.len(), run(path, |c| is_word_char(c) || c == '/' || c == ':'));
        return (path.len() >= 20).then_some(Secret { at: start..start + path.len(), kind: "webhook" });
    }
    let user = run(url, |c| !":@/?#[".contains(c));
    let Some(rest) = url[user.len()..].strip_prefix(':') else {
        let is_token = url[user.len()..].starts_with('@') && user.len() >= 20 && value::is_random(user);
        return is_token.then_some(Secret { at: at..at + user.len(), kind: "token in a URL" });
    };
    // People leave `/` and `@` unescaped in passwords, so only a port tells that there is none.
    let first = rest.find('@')?;
    let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let password = &rest[..first + run(&rest[first..], |c| c != '?' && c != ',').split("/@").next()?.rfind('@')?];
    let is_secret = !after_digits.starts_with(['/', '?', ',', ']']) && !value::is_stand_in(password);
    let start = at + user.len() + 1;
    is_secret.then_some(Secret { at: start..start + password.len(), kind: "password in a URL" })
}

/// The PEM block at `at`, whose label starts at `label`. It may lack its end; a header alone is only a mention.
fn private_key(text: &str, at: usize, label: usize) -> Option<Secret> {
    let (name, _) = ahead(&text[label..], 64).split_once("-----").filter(|(name, _)| name.contains("PRIVATE KEY"))?;
    let start = label + name.len() + "-----".len();
    let body = text[start..].split("-----").next()?;
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let footer = format!("-----END {name}-----");
    let end = if text[start + body.len()..].starts_with(&footer) {
        let is_key = body.contains('\n') || body.split(|c| !is_base64(c)).any(|word| word.len() >= 16);
        is_key.then_some(start + body.len() + footer.len())?
    } else {
        let is_key_line = |line: &&str| {
            let line = line.trim();
            line.is_empty() || line.len() >= 16 && line.chars().all(|c| is_base64(c) || "\\.".contains(c))
        };
        let body = run(body, |c| !"\"'`".contains(c));
        let lines = body.split_inclusive(char::is_whitespace).take_while(is_key_line).map(str::len).sum();
        start + Some(body[..lines].trim_end().len()).filter(|length| *length > 0)?
    };
    Some(Secret { at: at..end, kind: "private key" })
}
