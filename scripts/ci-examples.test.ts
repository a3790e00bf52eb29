import { execFile } from "node:child_process";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { COMMENT_MARKER, commentText } from "@/lib/cli/comment";
import { commit, git, write } from "@/lib/cli/review.fixture";

/** Runs the shell of the workflows in docs/examples, against mocks of the two hosts' APIs. */

const [github, gitlab] = ["github-actions", "gitlab-ci"].map((name) =>
  parse(readFileSync(`docs/examples/${name}.yml`, "utf8")),
);
const steps = Object.values(github.jobs).flatMap((job) => job.steps);
const stepNamed = (start) => steps.find(({ name }) => name?.startsWith(start)).run;

function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "holdfast-test-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return write(root, files);
}

const shell = (script, cwd, env, program = "bash") =>
  promisify(execFile)(program, ["-ec", script], { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });

const HOSTS = {
  GitHub: {
    script: stepNamed("Post"),
    file: "comment.md",
    env: (url) => ({ GITHUB_API_URL: url, GITHUB_REPOSITORY: "acme/infra", NUMBER: "7", GH_TOKEN: "a-token" }),
    isAllowed: ({ authorization }) => authorization === "Bearer a-token",
    list: "/repos/acme/infra/issues/7/comments",
    update: (id) => `PATCH /repos/acme/infra/issues/comments/${id}`,
    by: (isOwn) => ({ user: { login: isOwn ? "github-actions[bot]" : "someone" } }),
  },
  GitLab: {
    script: gitlab["holdfast-comment"].script.join("\n"),
    program: "sh",
    file: "holdfast-90.md",
    env: (url) => ({
      CI_API_V4_URL: url,
      CI_MERGE_REQUEST_PROJECT_ID: "3",
      CI_MERGE_REQUEST_IID: "7",
      CI_PIPELINE_ID: "90",
      CI_COMMIT_SHA: "newest",
      COMMENT_TOKEN: "a-token",
    }),
    isAllowed: (headers) => headers["private-token"] === "a-token",
    list: "/projects/3/merge_requests/7/notes",
    update: (id) => `PUT /projects/3/merge_requests/7/notes/${id}`,
    by: (isOwn) => ({ author: { id: isOwn ? 5 : 6 } }),
    others: { "GET /user": { id: 5 }, "GET /projects/3/merge_requests/7": { sha: "newest" } },
  },
};

/** A pull request with more than a page of other people's comments, each of which has the marker. */
async function pullRequestAt(host) {
  const comments = Array.from({ length: 130 }, (_, id) => ({ id, body: COMMENT_MARKER, ...host.by(false) }));
  const pull = { isListed: true, own: () => comments.filter(({ body }) => body !== COMMENT_MARKER) };
  async function answerTo(request) {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    const asked = `${request.method} ${pathname}`;
    const [size, page] = ["per_page", "page"].map((name) => Number(searchParams.get(name)));
    if (asked === `GET ${host.list}`) return pull.isListed && comments.slice((page - 1) * size, page * size);
    if (asked === `POST ${host.list}`)
      return comments.push({ id: comments.length, ...(await json(request)), ...host.by(true) });
    const comment = comments.find(({ id }) => asked === host.update(id));
    return comment ? Object.assign(comment, await json(request)) : host.others?.[asked];
  }
  const server = createServer(async (request, response) => {
    const answer = host.isAllowed(request.headers) && (await answerTo(request));
    response.writeHead(answer ? 200 : 403).end(JSON.stringify(answer || {}));
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => server.close().closeAllConnections());
  const env = host.env(`http://127.0.0.1:${server.address().port}`);
  const post = (text, more) =>
    shell(host.script, folder(text && { [host.file]: text }), { ...env, ...more }, host.program);
  return Object.assign(pull, { post });
}

const comment = (headline) => commentText({ headline, plans: [], notes: ["$(touch x) `id` \\n %s é"] });

describe.each(Object.entries(HOSTS))("the comment step for %s", (_, host) => {
  test("keeps one comment of its own, and replaces it when the review did not finish", async () => {
    const pull = await pullRequestAt(host);
    await pull.post(comment("First"));
    await pull.post(comment("Second"));
    expect(pull.own()).toMatchObject([{ id: 130, body: comment("Second") }]);
    await pull.post(undefined);
    expect(pull.own()).toMatchObject([
      { id: 130, body: expect.stringMatching(/^## What merging this does is unknown/) },
    ]);
  });

  test("fails, and adds no second comment, when it cannot list them", async () => {
    const pull = Object.assign(await pullRequestAt(host), { isListed: false });
    await expect(pull.post(comment("First"))).rejects.toThrow("403");
    expect(pull.own()).toEqual([]);
  });
});

test("GitLab's posts nothing for an older commit, and no quick action", async () => {
  const pull = await pullRequestAt(HOSTS.GitLab);
  await pull.post(comment("Old"), { CI_COMMIT_SHA: "older" });
  expect(pull.own()).toEqual([]);
  await pull.post(`/merge\n${COMMENT_MARKER}`);
  expect(pull.own()[0].body).toContain("did not finish");
});

test("both review the merge, and not a branch that lacks what its base has gained", async () => {
  const origin = folder({ old: "" });
  git(origin, "init", "--initial-branch", "main");
  commit(origin);
  git(origin, "checkout", "-b", "change");
  const head = commit(write(origin, { changed: "" }));
  git(origin, "checkout", "main");
  commit(write(origin, { gained: "" }));

  const runner = folder();
  const remote = { GITHUB_SERVER_URL: dirname(origin), GITHUB_REPOSITORY: basename(origin) };
  await shell(stepNamed("Merge"), runner, { ...remote, GITHUB_BASE_REF: "main", HEAD_SHA: head, GH_TOKEN: "a-token" });
  expect(readdirSync(join(runner, "checkout"))).toEqual([".git", "changed", "gained", "old"]);

  const [clone, bin] = [folder(), folder({ holdfast: "#!/bin/sh\nls\nexit 1\n" })];
  chmodSync(join(bin, "holdfast"), 0o755);
  git(clone, "clone", "--branch", "change", origin, ".");
  const env = { PATH: `${bin}:${process.env.PATH}`, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", CI_PIPELINE_ID: "90" };
  await expect(shell(gitlab["holdfast-review"].script.join("\n"), clone, env)).rejects.toMatchObject({ code: 1 });
  expect(readFileSync(join(clone, HOSTS.GitLab.file), "utf8")).toBe("changed\ngained\nold\n");
});

test("GitHub's puts no text of the pull request into a script, and the job that reads it may not write", () => {
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect([github.permissions, github.jobs.review.permissions]).toEqual([{}, { contents: "read" }]);
});
