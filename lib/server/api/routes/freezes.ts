import { z } from "zod";
import { declareFreeze, endFreeze, endFreezeRequest, freezeRequest, freezesIn } from "@/lib/server/dashboard/freezes";
import { freezesSchema } from "@/lib/server/views/timing";
import { route } from "../route";

const stored = z.object({ id: z.string() });

export const FREEZE_ROUTES = [
  route({
    method: "GET",
    path: "/freezes",
    summary: "The freezes in force, and those that come next",
    answers: freezesSchema,
    answer: ({ whole, visitor }) => ({
      freezes: freezesIn(whole.source, (workspace) => visitor.may("view", workspace)),
    }),
  }),
  route({
    method: "POST",
    path: "/freezes",
    summary: "Freezes a workspace, or some of its clusters or releases, from now until a time",
    body: freezeRequest,
    status: 201,
    answers: stored,
    answer: ({ whole, visitor, body }) => declareFreeze(whole.setup, visitor, body),
  }),
  route({
    method: "POST",
    path: "/freezes/{id}/end",
    summary: "Ends such a freeze early. It takes the permission to break a freeze",
    body: endFreezeRequest,
    answers: stored,
    answer: ({ whole, visitor, id, body }) => endFreeze(whole.setup, visitor, id, body),
  }),
];
