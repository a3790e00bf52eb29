import { expect, test } from "vitest";
import { Masker } from "./masker";
import { textMasker } from "./text";

const scrub = textMasker(['hunter2&Co/"9 9', "80"], () => "X");

test.each([
  ['--password=hunter2&Co/"9 9', "--password=X"],
  ["?pw=hunter2%26Co%2F%229+9&a=b", "?pw=X&a=b"],
  ['{"pw":"hunter2\\u0026Co/\\"9 9"}', '{"pw":"X"}'],
  [`Basic ${Buffer.from('app:hunter2&Co/"9 9').toString("base64")}`, "Basic X"],
  ["postgres://app:unlisted@db/app", "postgres://app:X@db/app"],
  ["postgres://app:p@ss/w0rd@db:5432/app", "postgres://app:X@db:5432/app"],
  ["sqlserver://app@server:a/b@db,redis://:c@cache", "sqlserver://app@server:X@db,redis://:X@cache"],
  ["postgres://app:a<b@c@db/app", "postgres://app:X@db/app"],
  ["https://t0ken@git.example.com/shop", "https://X@git.example.com/shop"],
  [`https://${"a1".repeat(10)}:x-oauth-basic@git.example.com`, "https://X:X@git.example.com"],
  ["ssh://git@git.example.com/shop", "ssh://git@git.example.com/shop"],
  ["app:p@ss@tcp(db:3306)/shop", "app:X@tcp(db:3306)/shop"],
  ["jdbc:oracle:thin:scott/tiger@db:1521", "jdbc:oracle:thin:scott/X@db:1521"],
  ["https://hooks.slack.com/triggers/T0/12/abcd", "https://hooks.slack.com/triggers/X"],
  ["https://discord.com/api/webhooks/123/abc-def", "https://discord.com/api/webhooks/X"],
  ["http://db:5432/path?email=ana@example.com", "http://db:5432/path?email=ana@example.com"],
  ["oci://registry:5000/chart@sha256:0a1b", "oci://registry:5000/chart@sha256:0a1b"],
  ['{"url":"http://db:80","owner":"ana@example.com"}', '{"url":"http://db:80","owner":"ana@example.com"}'],
  [`curl https://hooks.slack.com/services/T0/B0/${"a".repeat(24)} -d hi`, "curl X -d hi"],
  [`git clone with ghp_${"a".repeat(36)}`, "git clone with X"],
  [btoa(`word=ghp_${"a".repeat(36)}`), "X"],
  [
    "longhorn-manager uninstall --port 80 http://db:5432/app",
    "longhorn-manager uninstall --port 80 http://db:5432/app",
  ],
])("%s is shown as %s", (text, expected) => {
  expect(scrub(text)).toBe(expected);
});

test.each([
  [["lantern-9", "say the word lan"], "say the word lantern-9!", "X!"],
  [["abcabc"], "abcabcabc", "X"],
  [["lantern", "walnut"], "lanternwalnut", "XX"],
  [["word+postgres://app:pw"], "word+postgres://app:pwd@db", "X@db"],
  [["lantern-9", "ask me@lan"], "ask me@lantern-9", "X"],
])("no secret of %j uncovers a part of another", (secrets, text, expected) => {
  expect(textMasker(secrets, () => "X")(text)).toBe(expected);
});

test("a secret that covers the name of a credential does not uncover its value", () => {
  const masker = new Masker([{ paths: [], fromSecrets: [], credentials: ["db-password", "walnut"] }]);
  const shown = masker.values({ args: ["--db-password", "lantern"], line: "db-password=lantern-walnut" });
  expect(JSON.stringify(shown)).not.toContain("lantern");
});
