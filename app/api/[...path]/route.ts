import { sharedApi } from "@/lib/api/shared";

const answer = (request: Request) => sharedApi()(request);

export { answer as GET, answer as POST };
