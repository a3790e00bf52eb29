export { WhatIfScreen as default } from "@/components/what-if/what-if-screen";

export const metadata = { title: "What if" };
