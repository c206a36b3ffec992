// `npm start`: builds the executable, then becomes it, in the folder that npm was run from.
import { compile, EXECUTABLE } from "./compile.ts";

await compile({ quick: true });
process.chdir(process.env.INIT_CWD ?? ".");
process.execve?.(EXECUTABLE, [EXECUTABLE, ...process.argv.slice(2)], process.env);
