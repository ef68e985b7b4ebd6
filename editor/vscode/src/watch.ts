// Notices changes in the folders that the binary names, by their times alone.
import { unwatchFile, watchFile } from "node:fs";

const INTERVAL_MS = 400;

/** It polls, off the main thread: unlike a file watcher, that works on a folder yet to be made and on a network disk. */
export class Watch {
  private folders: string[] = [];

  constructor(private readonly changed: () => void) {}

  follow(folders: string[]): void {
    if (folders.join() === this.folders.join()) return;
    for (const folder of this.folders) unwatchFile(folder, this.changed);
    for (const folder of folders) watchFile(folder, { interval: INTERVAL_MS, persistent: false }, this.changed);
    this.folders = folders;
  }

  dispose(): void {
    this.follow([]);
  }
}
