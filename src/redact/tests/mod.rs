//! Each kind of secret, beside look-alikes that must stay.

mod everyday;

use proptest::prelude::*;

use super::*;

/// Joined to a prefix at run time, so that no scanner takes this file for a leak.
const TAIL: &str = "q7Zr2LmX9vB4nT6kW1yH8cD3fJ5sG0aPe2Uo";

/// `sample` marks what must be masked as «secret».
#[track_caller]
fn check(sample: &str) {
    let expected: String =
        sample.split(['«', '»']).enumerate().map(|(n, s)| if n % 2 == 1 { MASK } else { s }).collect();
    assert_eq!(redact(&sample.replace(['«', '»'], "")).text, expected);
    assert!(redact(&expected).masked.is_empty(), "masked again: {expected}");
}

#[test]
fn provider_tokens() {
    let prefixes =
        "sk-ant-api03- sk-proj- sk- ghp_ github_pat_ glpat- xoxb- sk_live_ AIza ya29. npm_ hf_ gsk_ dckr_pat_";
    for prefix in prefixes.split(' ') {
        check(&format!("use «{prefix}{TAIL}». 用«{prefix}{TAIL}»吧 \"a\\n«{prefix}{TAIL}»\""));
    }
    check(&format!("«AKIA{}» and «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{TAIL}».", TAIL[..16].to_uppercase()));
    check("sk-learn-compatible-estimator-wrapper task-3fa91c2d3fa91c2d3fa91c2d npm_config_registry_timeout_in_seconds");
    check("ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxx sk-ant-your-key-goes-right-here sk_live_... ASIAPACIFIC starts with ghp_");
    assert_eq!(redact(&format!("GITHUB_TOKEN=ghp_{TAIL}")).masked, ["GitHub token"]);
}

#[test]
fn private_keys_keep_their_line_count() {
    let (header, footer) = (concat!("-----BEGIN RSA ", "PRIVATE KEY-----"), "-----END RSA PRIVATE KEY-----");
    assert_eq!(redact(&format!("a\n{header}\n{TAIL}\nAb==\n{footer}\nb")).text, "a\n[REDACTED]\n\n\n\nb");
    assert_eq!(redact(&format!("{header}\n{TAIL}\n{TAIL}\nand so on")).text, "[REDACTED]\n\n\nand so on");
    check(&format!(r#"{{"pem": "«{header}\n{TAIL}\n{footer}»\n"}}"#));
    check(&format!("It starts with {header} and ends with {footer}."));
    check(&format!("-----BEGIN PUBLIC KEY-----\n{TAIL}\n-----END PUBLIC KEY-----"));
}

#[test]
fn prose_near_a_private_key_stays() {
    let (header, footer) = (concat!("-----BEGIN ", "PRIVATE KEY-----"), "-----END PRIVATE KEY-----");
    check(&format!("It opens with {header}.\nDo not rotate before Friday.\nIt closes with {footer}."));
    check(&format!("Look for {header}\ninternal/tls/certstore.go reads it"));
    check(&format!(
        "{header}\nsrc/main/java/acme/CertificateStore\n3fa91c2d3fa91c2d3fa91c2d3fa91c2d3fa91c2d\n{footer}"
    ));
    check(&format!("«{header} {TAIL}» is cut short. Ask for the rest, up to {footer}"));
    check(&format!("{header}\nProc-Type: 4,ENCRYPTED\n\n«{TAIL}{TAIL} Ab {footer}» is the old one"));
    let quoted = redact(&format!("> {header}\r\n> {TAIL}\r\n> {TAIL}\r\n> xyz\r\n> =Ab1c\r\n> {footer}\r\nend")).text;
    assert_eq!(quoted, "> [REDACTED]\n\n\n\n\n\r\nend");
}

#[test]
fn a_password_is_masked_whatever_it_begins_with() {
    for start in "continue md5 sha2 sha256 oauth rfc pr# utf8 { < [ ( {a} <a> . / v1. abc( $ % * your".split(' ') {
        for rest in ["k9Lm2xQ7", "Tulip-k9x2!z"] {
            check(&format!("MQ_PASSWORD=«{start}{rest}» in {{braces}} and <angles> (both)"));
        }
    }
    check("MQ_PASSWORD=«continuebravely» MQ_PASSWORD=«oauthwalrus» MQ_PASSWORD=«{kQzXwPfr» PW_PASSWORD=«x9'Kq2»");
    check("The key's pass-phrase: «Tr0ub4dor» and password: «pässw0rd»");
    check("MQ_PASSWORD=<your password> MQ_PASSWORD={{ vault.mq }} MQ_PASSWORD={pw} MQ_PASSWORD=[from 1Password]");
    check("password: argon2id, password: pbkdf2_sha256, the password is AES-256-GCM. Password: RFC6749");
    check("Pass-phrase: continue A\nthe passphrase is \"continue AB\"");
}

#[test]
fn a_quoted_password_may_be_several_words() {
    check("The password is \"«plum ladder violin moss»\", and the wifi password '«blue tide at dawn»' too");
    check("JWT_SECRET='«keyboard cat»' pw: \"«two owls 9»\"");
    check("seed phrase: «mule orbit pencil ridge salmon tunnel velvet walnut arrow basket cactus dolphin».");
    check("The password is \"not set\"; password is \"too short\"; the password \"Show or hide\" toggle");
    check("Tests pass: \"twelve green checks\"");
}

#[test]
fn tokens_of_a_vendor_that_is_not_listed() {
    check(&format!("«re_{}_{}» «acme_{TAIL}» «acme_live_9c1e47b0a35f82d6e0b4719acf53d28e»", &TAIL[..8], &TAIL[8..32]));
    check(&format!("«abc8Q~{}» «fm2_{TAIL}+/{TAIL}=» «sha256~{TAIL}»", &TAIL[..34]));
    check(&format!("re_{0} toolu_{0} pk_live_{TAIL} resp_9c1e47b0a35f82d6e0b4719acf53d28e", &TAIL[..24]));
    check("re_compilePatternForEveryIncomingRequest api_fetchCustomerInvoicesByRegion");
}

#[test]
fn a_commit_id_is_no_token() {
    let id = "9c1e47b0a35f82d6e0b4719acf53d28e3fa91c2d";
    check(&format!("- token: 3fa91c2\n- token: «{id}»"));
    let text = format!("Refresh token: {id}, API token: {}0", &id[1..]);
    assert_eq!(sparing(&text, |it| it == id).text, format!("Refresh token: {id}, API token: {MASK}"));
}

#[test]
fn urls() {
    check("postgres://app:«hunter2»@db:5432/x redis://:«p@ss/w0rd»@cache/0 amqp://guest:«guest»@mq");
    check(&format!("https://«{TAIL}»@example.com/a https://example.com/?access_token=«{TAIL}»&page=2"));
    check(&format!("https://hooks.slack.com/services/«T0/B0/{TAIL}»"));
    check(
        "http://localhost:3000/@vite/client ssh://git@example.com:22/a postgres://app:${DB_PASS}@db http://[::1]:80/@a",
    );
    check("postgres://user:password@host mysql://root:<password>@host");
}

#[test]
fn headers_and_flags() {
    for sample in [
        "curl -H 'Authorization: Bearer «abc123def456»' -H \"X-Api-Key: «9f8e7d6c5b4a»\" -u admin:«swordfish» x",
        "Authorization: Basic «YWRtaW46c3dvcmRmaXNo»",
        "Cookie: «session=9f8e7d6c5b4a3f2e»",
        "mysql -u root -p«swordfish» app; mysqldump -p'«a b»' app",
        "sshpass -p «swordfish» ssh -p 22 box",
        "docker login -u me -p «s3cret» && redis-cli -a «s3cret» ping",
        "tool --password «swordfish» --token=«abc123def» --api-key «abc123def» --verbose",
        "mysql -u root -p app; mkdir -p src; docker run -p 80:80 x; git push -u origin a:b; cargo test -p api",
        "docker login --password-stdin; the --password flag; pass --token when asked; curl -u $USER:$PASS",
        "Authorization: Bearer $TOKEN, Authorization: Bearer <token>, Bearer authentication, Authorization: required",
    ] {
        check(sample);
    }
}

#[test]
fn assignments() {
    for sample in [
        "export DB_PASSWORD=«swordfish» PGPASSWORD='«two words»' DB_PASS=«123456» JWT_SECRET=«keyboardcat»",
        "aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCYzEXAMPLEKEY»",
        r#"{"password": "«swordfish»", "apiKey":"«abc123def»", "user": "sam"} {\"password\":\"«a1»\"}"#,
        "db:\n  password: «swordfish»\n  client_secret: «abc123def» # staging",
        "Server=db;Password=«swordfish»;Pooling=true <password>«s3cret»</password>",
        "**Password:** `«swordfish»`, and the API key is «9f8e7d6c5b4a3f2e».",
        "My password is «hunter2». The password for staging is «Tr0ub4dor&3», or use password «s3cret!x»",
        "The password is **«s3cret»** for now",
        "数据库密码是«abc123»，令牌：«9f8e7d6c5b4a3f2e»。密码为 «123456»",
        "${DB_PASSWORD:-«swordfish»} STRIPE_KEY=«abc123def456»",
    ] {
        check(sample);
    }
}

#[test]
fn code_and_settings() {
    for sample in [
        r#"const apiKey: string = "«abc123def»"; var dbPassword string = "«s3cret»"; SECRET_KEY = b"«abc123def»""#,
        r#"let password = String::from("«s3cret»"); db.setPassword("«s3cret»"); get(u, auth=("sam", "«s3cret»"))"#,
        "define('DB_PASSWORD', '«s3cret»'); env.JWT_SECRET || '«abc123def»'; smtp_pass = '«s3cret»'",
        "- name: DB_PASSWORD\n  value: «s3cret»\npassword: |\n  «s3cret»\n<add key=\"ApiKey\" value=\"«abc123def»\"/>",
        "DB_PASSWORD_STAGING=«swordfish» DB_PASSWORD=«Summer.time» DB_PASSWORD=«-x9k» password = \"«pässw0rd»\"",
        "ALTER USER a PASSWORD '«swordfish»'; CREATE USER b IDENTIFIED BY '«swordfish»'; root:«s3cret»@tcp(db)/app",
        "echo «swordfish» | sudo -S ls; htpasswd -b logins sam «s3cret»; openssl rsa -passin pass:«s3cret»",
        "Cookie: «theme=dark; session=9f8e7d6c5b4a3f2e»; Path=/",
        "connect(user=user, password=pwd) secret = config.oauth2.client_secret\n  password: SecretStr",
        "CACHE_KEY=profile-v2 \"password\": \"Enter a password\"\nexistingSecret: db-login\ntest_password: FAILED",
        "[\"password\", \"address1\"] echo $TOKEN | docker login --password-stdin; rows are identified by uuid4",
    ] {
        check(sample);
    }
}

#[test]
fn tables_and_loose_words() {
    for sample in [
        "| user | DB password | host |\n|---|---|---|\n| sam | `«s3cret»` | postgres16 |\n\n| a | postgres16 |",
        " 账号 | 密码\n-----+-----\n sam | «s3cret»",
        "I changed the password for admin to «s3cret». Password (staging): «s3cret», or use «s3cret!» as the password",
        "user: sam pass: «s3cret», login is sam / «s3cret»。密码我设成了 «s3cret»，测试账号 sam/«S3cret»",
        "Tests pass: node22. Reset password: PR#482. The password is 8-64 characters. Login: aws/profile2",
        "the key change is in useOAuth2TokenRefreshHandlerV2Impl; the cache key is 9c1e47b0a35f82d6e0b4719acf53d28e",
    ] {
        check(sample);
    }
    check(&format!("my key, «{TAIL}», 我的key是«{TAIL}»\nthe token:\n```\n«{TAIL}»\n```"));
    check(&format!("https://example.com/?key=«{TAIL}»&q=1 bot «7312345678:AA{}»", &TAIL[..33]));
    check(&format!("order {TAIL}; the public key is {TAIL}; key id: {TAIL}"));
}

#[test]
fn what_only_looks_like_a_secret_stays() {
    for sample in [
        "Fixed the password reset in 3fa91c2d3fa91c2d3fa91c2d3fa91c2d3fa91c2d; run 0a04d021-7c1e-4b5a-9d3f-2e8b6c4a1f70",
        "Refresh token: 3fa91c2 fixed it. Forgot password: implemented. The password is hashed. Password: see the vault",
        "max_tokens=4096 token: 180000 MAX_TOKEN=100000 input_token=12 tokens: 12k, the password is base64-encoded",
        "API_KEY=$API_KEY password=${PASS} token: ${{ secrets.TOKEN }} PASSWORD=<yours> API_KEY=your_api_key_here",
        "password = get_password() token=os.environ[\"T\"] apiKey: process.env.API_KEY password=db_password",
        "password: String, token: Option<String>, password: &str\npassword: required\nif password == other1",
        "PRIVATE_KEY=~/.ssh/id_ed25519 secret: config/secrets.yml PWD=/srv/app password: src/auth2.rs:40",
        "Set DB_PASSWORD and `API_KEY` in `.env`; `PASSWORD=` is empty; password: DB_PASSWORD; PASSWORD=***",
        "--- PASS: TestTide2\nPass-phrase: `continue A`\nPRIMARY_KEY=customer_id\ncredentials: 'include'",
        "Pass to `plot2d()` next. Authorization is **deliberately strict**. DEPLOY_PASSWORD=yourpassword",
        "header.Set(\"Authorization\", \"Bearer \"+account.APIKey); the password is **never** logged",
        "密码重置已完成，密码是加密的，令牌为空，修改密码：src/auth.py",
    ] {
        check(sample);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_keeps_its_lines(
        text in r#"(password|token|密码|key|cookie|echo |sudo -S|@tcp\(|auth=\(|htpasswd -b| is the password|账号|:AA|value| for |\n\|--\|\n|[|(（]|mysql -p|curl -u |://|ghp_|\*\*|add_user |PIN: |login with |log in as | / |Q~|phrase: |\\n|[<{}>ä]|q7Zr2LmX9vB4nT6kW|-----END PRIVATE KEY-----|eyJ|-----BEGIN PRIVATE KEY-----|[a-c1]{1,22}|[ \n=:@"'\\%.“潮]){0,30}"#
    ) {
        prop_assert_eq!(redact(&text).text.matches('\n').count(), text.matches('\n').count());
    }
}
