import { SignInScreen } from "@/components/access/sign-in-screen";

export const metadata = { title: "Sign in" };

export default SignInScreen;
