//! Secrets that are known by their shape: provider tokens, webhooks and credentials in URLs.

use super::{Secret, ahead, behind, is_word_char, run, value, words};
use crate::text::among;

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
    /// This many characters of base64 or more.
    Base64(usize),
}

#[rustfmt::skip]
const TOKENS: &[(&str, &[&str], Tail)] = &[
    ("Anthropic key", &["sk-ant-"], Tail::Any(16)),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], Tail::Any(16)),
    ("API key", &["sk-", "gsk_", "xai-", "pplx-", "r8_", "tvly-", "lin_api_", "ntn_", "sbp_", "sb_secret_", "nfp_",
        "dop_v1_", "dapi", "PMAK-", "glsa_", "tskey-", "ATATT", "figd_", "nvapi-", "pscale_pw_",
        "pscale_tkn_", "lsv2_", "pul-", "sq0atp-", "sq0csp-", "LTAI", "AKID", "p8e-", "AKCp", "CLOJARS_", "doo_v1_",
        "dor_v1_", "duffel_", "EZAK", "EZTK", "EAA", "FLWSECK", "fio-u-", "fo1_", "HRKU-", "ico-", "pnu_", "rdme_",
        "rubygems_", "tk-us-", "xkeysib-", "sntryu_", "sgp_", "NRAK-", "bkua_"], Tail::Random(20)),
    ("API key", &["dt0c01.", "pat.", "sat.", "sl.", "sk.eyJ"], Tail::Dotted(60)),
    ("API key", &["ABSK", "bedrock-api-key-", "fm1a_", "fm1r_", "fm2_", "glc_", "ops_eyJ", "sntrys_",
        "sha256~"], Tail::Base64(32)),
    ("API key", &["key-", "cio"], Tail::Random(32)),
    ("Resend key", &["re_"], Tail::Random(30)),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Tail::Any(20)),
    ("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "glffct-", "glft-", "glimt-", "glagent-",
        "gloas-", "glsoat-", "GR1348941"], Tail::Any(16)),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-1-"], Tail::Any(10)),
    ("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk_prod_", "rk_prod_", "whsec_"], Tail::Any(12)),
    ("AWS key", &["AKIA", "ASIA", "ABIA", "ACCA"], Tail::AwsId),
    ("Google key", &["AIza", "GOCSPX-"], Tail::Any(24)),
    ("Google key", &["ya29."], Tail::Dotted(20)),
    ("Google key", &["1//0"], Tail::Base64(40)),
    ("npm token", &["npm_"], Tail::Random(30)),
    ("PyPI token", &["pypi-AgE"], Tail::Any(20)),
    ("Hugging Face token", &["hf_"], Tail::Random(30)),
    ("Docker token", &["dckr_pat_"], Tail::Any(20)),
    ("Shopify token", &["shpat_", "shpss_", "shpca_", "shppa_"], Tail::Any(24)),
    ("SendGrid key", &["SG."], Tail::Dotted(50)),
    ("Doppler token", &["dp.st.", "dp.pt."], Tail::Dotted(30)),
    ("Vault token", &["hvs.", "hvb."], Tail::Dotted(20)),
    ("private key", &["AGE-SECRET-KEY-"], Tail::Any(40)),
    // OpenSSH's format with no markers, and a PEM block that was encoded again.
    ("private key", &["b3BlbnNzaC1rZXktdjE", "LS0tLS1CRUdJTiBQUklWQVRF", "LS0tLS1CRUdJTiBSU0EgUFJJ",
        "LS0tLS1CRUdJTiBFQyBQUklW", "LS0tLS1CRUdJTiBPUEVOU1NI"], Tail::Base64(20)),
    ("JWT", &["eyJ"], Tail::Dotted(30)),
];

/// Marks that stand inside a token: its kind, the mark, and the least characters before and after it.
const MARKS: [(&str, &str, usize, usize); 4] = [
    ("Telegram token", ":AA", 8, 33),
    ("Azure secret", "Q~", 4, 31),
    ("Terraform token", ".atlasv1.", 14, 60),
    ("API key", "_mmk", 36, 0),
];

/// Parts of a prefix that say that a token is secret, and that it is not.
const SECRET_PARTS: &str = "sk secret token pat api live";
const OPEN_PARTS: &str = "pk pub public publishable phc cs id";

/// Addresses whose remaining path is a credential.
const WEBHOOKS: [&str; 10] = [
    "open.feishu.cn/open-apis/bot/v2/hook/",
    "qyapi.weixin.qq.com/cgi-bin/webhook/send?key=",
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "hooks.zapier.com/hooks/catch/",
    "webhook.office.com/webhookb2/",
    "discordapp.com/api/webhooks/",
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
        let could_be = word.len() >= 15 || text[at + word.len()..].starts_with(['.', '/', '+', '~']);
        if could_be && secrets.last().is_none_or(|last| last.at.end <= at) {
            secrets.extend(
                token(text, at)
                    .or_else(|| (glued > 0).then(|| token(text, at + glued))?)
                    .or_else(|| prefixed(at, word))
                    .or_else(|| signed(text, at, word)),
            );
        }
    }
    secrets.extend(MARKS.into_iter().flat_map(|mark| marked(text, mark)));
    secrets.extend(text.match_indices("://").filter_map(|(at, mark)| in_url(text, at + mark.len())));
    secrets
}

fn token(text: &str, at: usize) -> Option<Secret> {
    let (word, first) = (&text[at..], *text.as_bytes().get(at)?);
    TOKENS.iter().find_map(|&(kind, prefixes, shape)| {
        let rest = prefixes.iter().filter(|it| it.as_bytes()[0] == first).find_map(|it| word.strip_prefix(it))?;
        let take = |rest| match shape {
            Tail::Dotted(_) => run(rest, |c| is_word_char(c) || c == '.').trim_end_matches('.'),
            Tail::Base64(_) => run(rest, |c| is_word_char(c) || "+/=".contains(c)),
            _ => run(rest, is_word_char),
        };
        let tail = take(ahead(rest, 256));
        let fits = match shape {
            Tail::Any(least) => tail.len() >= least,
            Tail::Random(least) | Tail::Dotted(least) | Tail::Base64(least) => {
                tail.len() >= least && value::is_random(tail) && !value::is_name(tail)
            }
            Tail::AwsId => tail.len() == 16 && tail.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit()),
        };
        (fits && !value::is_placeholder(tail))
            .then(|| Secret { at: at..text.len() - rest.len() + take(rest).len(), kind })
    })
}

/// A token in the common form, `vendor_` and a generated tail, from a vendor that is not listed. The ids of objects have
/// that form too, with tails that are shorter or in hex.
fn prefixed(at: usize, word: &str) -> Option<Secret> {
    let (prefix, tail) = word.rsplit_once('_').filter(|(prefix, tail)| prefix.len() <= 20 && tail.len() >= 24)?;
    let has = |parts| prefix.split('_').any(|part| among(parts, part));
    let is_vendor = prefix.len() >= 2 && prefix.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let is_token = tail.len() >= 32 && value::is_generated(tail) || has(SECRET_PARTS) && value::is_jumbled(tail);
    (is_vendor && is_token && !has(OPEN_PARTS) && !value::is_name(tail))
        .then(|| Secret { at: at..at + word.len(), kind: "key or token" })
}

/// Three generated parts joined by dots, as in a Discord bot's token: an id, a time and a signature.
fn signed(text: &str, at: usize, word: &str) -> Option<Secret> {
    let token = run(ahead(&text[at..], 256), |c| is_word_char(c) || c == '.').trim_end_matches('.');
    let (time, signature) = token.get(word.len() + 1..)?.split_once('.')?;
    (word.len() >= 24 && time.len() <= 8 && !signature.contains('.') && value::is_generated(signature))
        .then(|| Secret { at: at..at + token.len(), kind: "key or token" })
}

/// The tokens that hold one of [`MARKS`].
fn marked(text: &str, (kind, mark, before, after): (&'static str, &str, usize, usize)) -> Vec<Secret> {
    let around = |(at, _)| {
        let head =
            behind(&text[..at], 64).bytes().rev().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
        let tail = run(ahead(&text[at + mark.len()..], 128), |c| is_word_char(c) || "~.".contains(c));
        let tail = tail.trim_end_matches('.').len();
        (head >= before && tail >= after).then(|| Secret { at: at - head..at + mark.len() + tail, kind })
    };
    text.match_indices(mark).filter_map(around).collect()
}

/// The credential of the URL whose authority starts at `at`.
fn in_url(text: &str, at: usize) -> Option<Secret> {
    let url = ahead(&text[at..], 512);
    let url = run(url, |c| c.is_ascii_graphic() && !"\"'`".contains(c));
    let below_tenant = url.split_once('.').map_or("", |(_, rest)| rest);
    if let Some(path) = WEBHOOKS.iter().find_map(|hook| url.strip_prefix(hook).or(below_tenant.strip_prefix(hook))) {
        let (start, path) = (at + url.len() - path.len(), run(path, |c| is_word_char(c) || "/:@".contains(c)));
        return (path.len() >= 14 && (value::is_jumbled(path) || value::is_random(path) && !value::is_name(path)))
            .then_some(Secret { at: start..start + path.len(), kind: "webhook" });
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
