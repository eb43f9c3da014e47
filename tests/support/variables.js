// Keeps the credentials and the endpoints of the person who runs the tests out of them.

/** Replaces the variables of the object stores until the test `t` ends. */
export function withVariables(t, variables) {
  const { env } = process;
  const others = Object.entries(env).filter(([name]) => !/^(AWS|GOOGLE|STORAGE)_/.test(name));
  process.env = { ...Object.fromEntries(others), ...variables };
  t.after(() => (process.env = env));
}
