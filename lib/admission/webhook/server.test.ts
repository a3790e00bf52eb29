import { once } from "node:events";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { Registry } from "prom-client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { object } from "@/lib/analysis/pending/world.fixture";
import { DAY_MS } from "@/lib/base/time";
import { selfSigned } from "./certificate";
import { keyed, NOTICE_PATH } from "./paths";
import { serveWebhook } from "./server";

const host = "127.0.0.1";
const claim = object("PersistentVolumeClaim", "shop/data");
const DELETION = {
  uid: "7f0c-1",
  operation: "DELETE",
  resource: { group: "", resource: "persistentvolumeclaims" },
  userInfo: {},
  oldObject: claim,
};
const reviewWith = (changes) => JSON.stringify({ kind: "AdmissionReview", request: { ...DELETION, ...changes } });
let pair;
let server;

beforeAll(async () => {
  pair = await selfSigned([host], DAY_MS);
  const failing = () => Promise.reject(new Error("no answer"));
  const answerers = { "/allowing": async () => ({}), "/failing": failing, [NOTICE_PATH]: failing };
  const answering = { answerers, isRegistered: async () => true, registry: new Registry(), log() {} };
  server = await serveWebhook({ host, port: 0 }, pair, answering);
});
afterAll(() => server.close());

async function post(route, body) {
  const sent = request({ host, port: server.port, path: keyed(route), method: "POST", ca: pair.cert }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, ...(await json(response)).response };
}
const answer = (allowed) => ({ uid: DELETION.uid, allowed });

test("a sound request gets the answerer's answer, and a refusal if that throws", async () => {
  expect(await post("/allowing", reviewWith({}))).toMatchObject(answer(true));
  expect(await post("/failing", reviewWith({}))).toMatchObject(answer(false));
  expect(await post(NOTICE_PATH, reviewWith({}))).toMatchObject(answer(true));
});

const hook = (annotations) => ({ ...claim, metadata: { name: "a", annotations } });

test.for([
  ["no operation", () => reviewWith({ operation: undefined })],
  ["no object to delete", () => reviewWith({ oldObject: undefined })],
  ["an object with no UID", () => reviewWith({ oldObject: { ...claim, metadata: { name: "data" } } })],
  ["annotations that are no text", () => reviewWith({ operation: "CREATE", oldObject: null, object: hook({ a: [] }) })],
  ["more than 8 MiB", () => reviewWith({ padding: "x".repeat(8 * 2 ** 20) })],
  ["its end cut off", () => reviewWith({}).slice(0, -20)],
])("a request with %s gets a refusal, and no error that a hook could ignore", async ([, body]) => {
  const refusal = { code: 403, message: expect.stringContaining("not a well-formed AdmissionReview") };
  expect(await post("/allowing", body())).toEqual({ ...answer(false), status: refusal });
  expect(await post(NOTICE_PATH, body())).toMatchObject(answer(true));
});

test.for(["", "null", reviewWith({ uid: undefined })])(
  "a body with no UID to answer to is an error: %#",
  async (body) => {
    expect(await post("/allowing", body)).toEqual({ status: 400 });
  },
);
