// Which repository a folder is in. Read from git's own files: a process would cost a whole start.
// A folder outside git stands as its own repository, so that it too is recognised after a move.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { definePlugin } from "../../core/index.ts";
import type { Repository } from "../contracts/index.ts";

export default definePlugin({
  name: "repository",
  setup(host) {
    host.provide("repositories", { of: repositoryOf });
    host.transform("setup", (setup) => ({ ...setup, repository: repositoryOf(setup.workspace) }));
  },
});

export function repositoryOf(folder: string): Repository | undefined {
  try {
    const real = realpathSync(folder);
    const own = gitFolderOf(real);
    if (!own) return { path: real, origin: birthmarkOf(real) };
    // A linked worktree has a HEAD of its own, and shares the rest.
    const common = realpathSync(resolve(own, read(own, "commondir").trim()));
    return {
      path: basename(common) === ".git" ? dirname(common) : common,
      branch: branchIn(read(own, "HEAD")),
      origin:
        remoteIn(read(common, "config")) ??
        firstCommitIn(read(common, "logs/HEAD")) ??
        birthmarkOf(common),
    };
  } catch {
    // Gone, or out of this user's reach: known by its path alone.
    return undefined;
  }
}

function gitFolderOf(folder: string): string | undefined {
  const pointer = /^gitdir: *(.+)/.exec(read(folder, ".git"))?.[1];
  const own = resolve(folder, pointer?.trim() ?? ".git");
  if (existsSync(join(own, "HEAD"))) return own;
  return dirname(folder) === folder ? undefined : gitFolderOf(dirname(folder));
}

function read(folder: string, name: string): string {
  const path = join(folder, name);
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
}

/** None when detached. A reftable repository keeps its branch elsewhere, and `.invalid` here. */
function branchIn(head: string): string | undefined {
  return /^ref: refs\/heads\/([^.\s]\S*)/.exec(head)?.[1];
}

/** `origin`, else the first remote. */
function remoteIn(config: string): string | undefined {
  const remotes = config.split(/^\s*\[/m).filter((section) => /^remote\s/i.test(section));
  const section = remotes.find((remote) => /^remote\s+"origin"/i.test(remote)) ?? remotes[0];
  const url = /^\s*url\s*=\s*"?([^"\r\n]+)/im.exec(section ?? "")?.[1];
  return url && projectAt(url.trim());
}

/** Host and path alone: the same over SSH and HTTPS, and with no user, password or token. */
export function projectAt(url: string): string {
  return url
    .replace(/^(?:[\w+.-]+::)?[\w+.-]+:\/\//, "")
    .replace(/^.*@/, "")
    .replace(/[?#].*/, "")
    .replace(/^([^/:]+):(?:\d+\/|\/)?/, "$1/")
    .replace(/(?:\.git)?\/*$/, "");
}

/** What tells a repository with no remote from any other. */
function firstCommitIn(log: string): string | undefined {
  const commit = /^\w+ (\w+) /.exec(log)?.[1];
  return commit && `commit:${commit}`;
}

/** Lasts through a rename. An inode is soon reused, so it says nothing without its time of birth. */
function birthmarkOf(folder: string): string | undefined {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return birthtimeNs > 0n ? `folder:${ino}-${birthtimeNs}` : undefined;
}
