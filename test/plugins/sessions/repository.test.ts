import { expect, test } from "bun:test";
import { join } from "node:path";
import { projectAt, repositoryOf } from "../../../plugins/sessions/repository.ts";
import { world } from "../../support/world.ts";
import { folder, git, repository } from "./support.ts";

test("worktrees and subfolders share a repository, and each has its own branch", () => {
  using w = world();
  const main = repository(w, "project");
  git(w, main, "remote", "add", "origin", "https://me:made-up@example.invalid/team/app.git");
  git(w, main, "worktree", "add", "-b", "fix/one", "../linked");
  const shared = { path: main, origin: "example.invalid/team/app" };
  expect(repositoryOf(folder(w, "project/src/deep"))).toEqual({ ...shared, branch: "main" });
  expect(repositoryOf(join(w.root, "linked"))).toEqual({ ...shared, branch: "fix/one" });
  git(w, main, "checkout", "--detach");
  expect(repositoryOf(main)).toEqual(shared);
  expect(repositoryOf(join(main, "gone"))).toBeUndefined();
  expect(repositoryOf(w.workspace)).toEqual({
    path: w.workspace,
    origin: expect.stringMatching(/^folder:/),
  });
});

test.each([
  "git@example.invalid:team/app.git",
  "ssh://git@example.invalid:2222/team/app",
  "https://made-up-token@example.invalid/team/app.git/",
  "https://me:p@ss/w#rd@example.invalid/team/app",
  "https://example.invalid/team/app.git?token=made-up",
])("the remote %s is recorded as host and path alone", (url) => {
  expect(projectAt(url)).toBe("example.invalid/team/app");
});
