import { describe, expect, test } from "vitest";
import { repositoryOf } from "@/lib/render/fleet-repository";
import { pullRequestIn } from "./review-ci";
import { chosenGitRepos } from "./review-gitrepos";
import { reviewStatusOf } from "./review-status";

test.each([
  [
    "github.com/acme/infra",
    "https://github.com/acme/infra",
    "git@github.com:Acme/Infra.git",
    "github.com:acme/infra",
    "https://x-access-token:abc@github.com/acme/infra.git/",
    "https://robot:p/a@ss@www.github.com/acme/infra?token=abc",
    "ssh://git@ssh.github.com:443/acme/infra.git",
  ],
  ["git.example.com/a/src/c", "ssh://git@git.example.com:2222/a/src/c.git", "https://git.example.com:8443/a/src/c"],
  [
    "dev.azure.com/org/it/infra",
    "git@ssh.dev.azure.com:v3/org/it/infra",
    "https://org@dev.azure.com/org/it/_git/infra",
  ],
  ["bb.example.com/it/infra", "https://bb.example.com/scm/it/infra.git", "ssh://git@bb.example.com:7999/it/infra.git"],
  ["host/srv/infra", "git@host:/srv/infra.git", "ssh://host/srv/infra"],
  ["/srv/infra", "file:///srv/infra.git", "/srv/infra"],
  ["", "", " "],
])("%s has these spellings", (repository, ...spellings) => {
  expect(spellings.map(repositoryOf)).toEqual(spellings.map(() => repository));
});

describe("the GitRepos of a merge", () => {
  const job = (name, spec, repository = "git/infra") => ({ namespace: "w", name, repository, labels: {}, spec });
  const [main, staging] = [job("main", { branch: "main" }), job("staging", { branch: "refs/heads/staging" })];
  const [pinned, other] = [job("pinned", { revision: "v1" }), job("other", { branch: "main" }, "git/infra-2")];
  const chosen = (gitRepos, base, ids = []) => {
    const { jobs, notes } = chosenGitRepos({ gitRepos }, ids, { repositories: ["git/fork", "git/infra"], base });
    return [jobs.map(({ name }) => name).join(), notes.join(" ")];
  };

  test("follow its remote and its base, and the others are named", () => {
    expect(chosen([main, staging, pinned, other], "staging")).toEqual([
      "staging",
      "A merge into staging does not reach these GitRepos: w/main follows the branch main, w/pinned is pinned to the revision v1.",
    ]);
    expect(chosen([main, other, job("twin", { branch: "main" })])).toEqual(["main,twin", ""]);
    expect(chosen([main, job("default", {})], "master")[0]).toBe("default");
  });

  test("include one with a branch and a revision, whose job clones the branch", () => {
    expect(chosen([job("both", { branch: "main", revision: "v1" })], "main")).toEqual([
      "both",
      expect.stringContaining("next job"),
    ]);
  });

  test.each([
    [[other], "main", "No GitRepo follows git/fork, git/infra. Name one with --gitrepo: w/other follows git/infra-2."],
    [[], "main", "No GitRepo follows"],
    [[main, staging], undefined, "Say with --base"],
    [[main], "origin/main", "No GitRepo follows the branch origin/main: w/main follows the branch main."],
    [[main], "mian", "No GitRepo follows the branch mian"],
    [[pinned], undefined, "pinned to the revision v1"],
  ])("are never a guess: %#", (gitRepos, base, message) => {
    expect(() => chosen(gitRepos, base)).toThrow(message);
  });

  test("are none for a base that none follows, if another base would run the review again", () => {
    const merge = { repositories: ["git/infra"], base: "part-1", rerunsOnNewBase: true };
    expect(chosenGitRepos({ gitRepos: [main, pinned] }, [], merge).jobs).toEqual([]);
  });

  test("can be named whatever they follow", () => {
    const [names, notes] = chosen([main, pinned, other], "main", ["w/pinned", "w/other", "w/other"]);
    expect(names).toBe("pinned,other");
    expect(notes).toMatch(/pinned to the revision v1.*follows git\/infra-2/);
  });

  test("may be more than a limited token sees", () => {
    const { notes } = chosenGitRepos({ gitRepos: [main], workspaces: ["w"] }, [], { repositories: ["git/infra"] });
    expect(notes).toEqual([expect.stringContaining("may review only in w")]);
  });
});

test("GitLab's variables describe the merge request, and no variables describe none", () => {
  const env = {
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_PROJECT_URL: "https://git.example.com/infra",
    CI_MERGE_REQUEST_TITLE: "Tidy up",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
    CI_COMMIT_SHA: "abc",
  };
  const url = "https://git.example.com/infra/-/merge_requests/7";
  expect(pullRequestIn(env)).toEqual({ title: "Tidy up", url, base: "main", commit: "abc" });
  expect(pullRequestIn({ GITHUB_BASE_REF: "" })).toEqual({});
});

describe("the exit status", () => {
  const plan = (risk, more) => ({ plans: [{ risk, unknowns: [], objects: [], ...more }] });
  const statuses = (report, allowed = {}) =>
    ["data-loss", "outage", "unknown", "routine", "never"].map(
      (failOn) => reviewStatusOf({ plans: [], installs: [], unread: [], ...report }, { failOn, ...allowed }).status,
    );

  test.each([
    ["no change", {}, [0, 0, 0, 0, 0]],
    ["an install", { installs: [{}] }, [0, 0, 0, 1, 0]],
    ["a routine plan", plan("routine"), [0, 0, 0, 1, 0]],
    ["an unknown one", plan("unknown"), [2, 2, 1, 1, 0]],
    ["an outage", plan("outage"), [0, 1, 1, 1, 0]],
    ["an outage that may be worse", plan("outage", { unknowns: ["A hook"] }), [2, 1, 1, 1, 0]],
    ["data loss", plan("data-loss"), [1, 1, 1, 1, 0]],
    ["an unread cluster", { unread: [{}] }, [2, 2, 2, 2, 2]],
  ])("for %s, by --fail-on", (_, report, expected) => expect(statuses(report)).toEqual(expected));

  describe("with an approval ahead of the first plan", () => {
    const on = (cluster, risk) => ({ ...plan(risk).plans[0], cluster });
    const unread = [{ cluster: "edge" }];

    test.each([
      ["data loss", [on("a", "data-loss"), on("a", "routine")], { installs: [{}] }, [0, 0, 0, 0, 0]],
      ["harm that needs no approval", [on("a", "data-loss"), on("a", "outage")], {}, [0, 1, 1, 1, 0]],
      ["its unread cluster", [on("edge", "unknown")], { unread }, [0, 0, 0, 0, 0]],
      ["another unread cluster", [on("a", "outage")], { unread }, [2, 2, 2, 2, 2]],
      ["more on its unread cluster", [on("edge", "unknown"), on("edge", "routine")], { unread }, [2, 2, 2, 2, 2]],
    ])("for %s", (_, plans, more, expected) =>
      expect(statuses({ plans, ...more, review: { approval: { plans: [0] } } })).toEqual(expected),
    );
  });

  test("lets each doubt pass only by its own flag", () => {
    const report = { ...plan("unknown"), unread: [{}] };
    expect(statuses(report, { allowUnknown: true })).toEqual([2, 2, 1, 1, 2]);
    expect(statuses(report, { allowUnread: true })).toEqual([2, 2, 1, 1, 0]);
    expect(statuses(report, { allowUnread: true, allowUnknown: true })).toEqual([0, 0, 1, 1, 0]);
  });
});
