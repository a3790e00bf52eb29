import { z } from "zod";
import { receiptObjectsSchema, receiptSchema } from "../../views/receipts";
import { listQuery } from "../queries";
import { route } from "../route";
import { readerOf } from "./audit";

export const RECEIPT_ROUTES = [
  route({
    method: "GET",
    path: "/receipts/{id}",
    summary: "What was decided about the deletion or upgrade with this id, and how it went. Ten items to a page",
    query: listQuery({}),
    answers: receiptSchema,
    answer(call) {
      const reader = readerOf(call);
      return call.dashboard.receipts.receipt(call.id, call.search, reader && (() => reader.endings(call.visitor)));
    },
  }),
  route({
    method: "GET",
    path: "/receipts/{id}/objects",
    summary: "Each object that one item's plan deletes, as its cluster has it now. Ten to a page",
    query: listQuery({ item: z.string().max(1_000).describe("The id of one of the receipt's items") }),
    answers: receiptObjectsSchema,
    answer: ({ dashboard, id, search }) => dashboard.receipts.objects(id, search),
  }),
];
