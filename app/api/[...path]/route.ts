import { sharedApi } from "@/lib/server/views/api";

const answer = (request: Request) => sharedApi()(request);

export { answer as GET, answer as POST };
