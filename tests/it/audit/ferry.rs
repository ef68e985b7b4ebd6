//! A project in several languages, to hold true and false notes against.

use serde_json::json;

use crate::support::{BIN, Sandbox, run, write};

/// Names that hold, which give the rest of a note its company.
pub const SOUND: &str = "## Parts\n`load_chart`, `TideTable`, `FERRY_DB_URL` and `src/tides.py` are as they were.\n\n";

pub struct Ferry(pub Sandbox, String);

impl Ferry {
    pub fn new() -> Ferry {
        let sandbox = Sandbox::new();
        let tides = "from berths import BERTH_NAMES\nclass TideTable:\n    def load_chart(self): return env('FERRY_DB_URL')\n\
            pool = Pool(\n    pool_size=3,\n)\nWAIT_LIMIT = 30\nRULE_SET = 'spring_v2'\nretry_count = 0\nserve(port=4100)\n";
        let routes = "get('/api/boats')\nget('/api/crews')\nget('/admin/fares/list')\nkind = 'cargo'\n";
        let cli = "add_argument(\n    '--depth',\n    default=12,\n)\nadd_argument('--quiet')\n";
        let packages =
            json!({ "react": "19.1.0", "react-icons": "5", "better-auth": "1.6.0", "kysely": "0.27", "viem": "2" });
        let package = json!({ "version": "0.3.1", "dependencies": packages, "scripts": { "db:seed": "" } });
        for (path, text) in [
            ("src/tides.py", tides),
            (
                "src/berths.py",
                &format!("BERTH_NAMES = []\n{}def free_berth(): pass\n{}", "\n".repeat(298), "\n".repeat(300)),
            ),
            ("src/routes.py", routes),
            ("src/cli.py", cli),
            ("src/gate.c", "#define GATE_COUNT 4\nvoid openGate(void);\n"),
            ("src/hull.step", ""),
            ("tests/test_tides.py", "def test_low_water(): pass\n"),
            ("web/map.js", ""),
            ("package.json", &package.to_string()),
            (
                "pyproject.toml",
                "[build-system]\nrequires = ['hatchling<1.28']\n[project]\ndependencies = ['httpx>=0.27']\n[project.scripts]\nferry = 'cli'\n",
            ),
            ("build.gradle", "implementation 'org.tide:tide-core:8.10.1'\n"),
            ("compose.yml", "services:\n  db:\n    image: postgres:16-alpine\n"),
            ("Dockerfile", "LABEL about=\"made in Sprint 3.6\"\n"),
            ("testdata/Dockerfile", "FROM python:3.7\n"),
            ("tools/bin/moor", ""),
            ("values.yaml", "replicas: 1\n"),
        ] {
            write(sandbox.project.join(path), text);
        }
        sandbox.git(&["add", "-A"]);
        let commit = sandbox.commit("src/ebb.py", "", "feat(tides): cache the charts for each harbour");
        sandbox.git(&["tag", "v0.3.1"]);
        sandbox.git(&["branch", "spike/buoys"]);
        Ferry(sandbox, commit[..7].to_owned())
    }

    /// Each finding of one of these statuses, as "status subject: evidence".
    pub fn findings(&self, note: &str, statuses: &[&str]) -> String {
        let audit = run(self.0.command(BIN).args(["audit", "--json"]), note.replace("3fa91c2", &self.1)).json();
        let claims = audit["claims"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| statuses.iter().any(|status| it["status"] == *status));
        let lines: Vec<_> =
            claims.map(|it| format!("{} {}: {}", it["status"], it["subject"], it["evidence"])).collect();
        lines.join("\n").replace('"', "")
    }

    pub fn flags(&self, note: &str) -> String {
        self.findings(note, &["refuted", "warning"])
    }

    /// Each case is a note, a truth and a lie for its `{}`, and the start of the one flag that the lie draws.
    pub fn check(&self, cases: &[(&str, &str, &str, &str)]) {
        let mut wrong = Vec::new();
        for (note, truth, lie, right) in cases {
            let [honest, lying] = [truth, lie].map(|word| self.flags(&format!("{SOUND}{}", note.replace("{}", word))));
            if !honest.is_empty() || !lying.starts_with(right) || lying.lines().count() != 1 {
                wrong.push(format!("{note:?}\n  true: {honest}\n  false: {lying}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
