// What the command line prints. `npm run types` writes the files below from the repository's schemas.
import type { Output as Audit } from "./schemas/audit";
import type { Output as Refusal } from "./schemas/error";
import type { Output as Export } from "./schemas/export";
import type { Output as List } from "./schemas/list";
import type { Output as Shown } from "./schemas/load";
import type { Output as Log } from "./schemas/log";
import type { Output as Status } from "./schemas/status";

export type { Audit, Export, Log, Refusal, Shown, Status };
export type Task = List[number];
export type Claim = Audit["claims"][number];
export type Session = Status["windows"][number];
