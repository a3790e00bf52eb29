import { expect, test } from "vitest";
import { maskedShapes } from "@/lib/masking/text";
import { commitIn } from "./commit";

const ID = "3f786850e387550fdab836ed7e6dc881de23001b";
const linkFor = (repo) => commitIn({ spec: { repo } }, ID).url;

test.each([
  ["https://github.com/acme/fleet", "github.com/acme/fleet/commit"],
  [" https://GitHub.com/acme/fleet.git/ ", "github.com/acme/fleet/commit"],
  ["http://github.com/acme/fleet.git", "github.com/acme/fleet/commit"],
  ["git@github.com:acme/fleet.git", "github.com/acme/fleet/commit"],
  ["ssh://git@ssh.github.com:443/acme/fleet.git", "github.com/acme/fleet/commit"],
  ["https://bot:hunter2@github.com/acme/fleet.git?token=hunter2#hunter2", "github.com/acme/fleet/commit"],
  ["https://bot:hun@ter2@github.com/acme/fleet.git", "github.com/acme/fleet/commit"],
  ["git@gitlab.com:acme/platform/fleet.git", "gitlab.com/acme/platform/fleet/-/commit"],
  ["https://oauth2:hunter2@gitlab.example.com:8443/a/tree/b.git", "gitlab.example.com:8443/a/tree/b/-/commit"],
  ["https://ana@bitbucket.org/acme/fleet.git", "bitbucket.org/acme/fleet/commits"],
  ["git@bitbucket.org:acme/fleet.git", "bitbucket.org/acme/fleet/commits"],
  ["https://git.example.com/stash/scm/ops/fleet.git", "git.example.com/stash/projects/OPS/repos/fleet/commits"],
  ["ssh://git@git.example.com:7999/~ana/fleet.git", "git.example.com/users/ana/repos/fleet/commits"],
  ["ssh://git@gitea.example.com:2222/acme/fleet.git", "gitea.example.com/acme/fleet/commit"],
  ["https://git.example.com:3000/acme/fleet.git", "git.example.com:3000/acme/fleet/commit"],
  ["https://acme@dev.azure.com/acme/My%20Shop/_git/fleet", "dev.azure.com/acme/My%20Shop/_git/fleet/commit"],
  ["git@ssh.dev.azure.com:v3/acme/shop/fleet", "dev.azure.com/acme/shop/_git/fleet/commit"],
  ["acme@vs-ssh.visualstudio.com:v3/acme/shop/fleet", "dev.azure.com/acme/shop/_git/fleet/commit"],
  ["https://acme.visualstudio.com/shop/_git/fleet", "acme.visualstudio.com/shop/_git/fleet/commit"],
])("%s links to %s", (remote, page) => {
  expect(linkFor(remote)).toBe(`https://${page}/${ID}`);
  expect(maskedShapes(linkFor(remote))).toBe(linkFor(remote));
});

test.each([
  "",
  "acme/fleet",
  "/srv/git/fleet.git",
  "file:///srv/git/fleet.git",
  "javascript:alert(1)//a.example.com/b/c",
  "http://git.example.com/acme/fleet.git",
  "https://gitea.gitea.svc/acme/fleet.git",
  "https://first.last:12/ab/cd@git.example.com/acme/fleet.git",
  "https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/fleet",
])("%j gives the commit with no link", (remote) => {
  expect(commitIn({ spec: { repo: remote } }, ID)).toEqual({ id: ID });
});

test("a label that is no commit gives none", () => {
  expect(commitIn({ spec: { repo: "https://github.com/acme/fleet" } }, "../../settings")).toBeUndefined();
});
