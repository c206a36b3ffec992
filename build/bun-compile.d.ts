// The options of Bun 1.5's compiler that its published types do not have yet.
declare module "bun" {
  interface CompileBuildOptions {
    aot?: boolean;
    allowCodeFromDisk?: boolean;
    functionSource?: boolean;
    trim?: { allow?: string[]; remove?: string[] };
  }
}
