// Testcontainers parses Docker's config.json as it loads, and ends the process if the file is empty or starts with a
// byte order mark. This variable takes the file's place until it has loaded.
const own = process.env.DOCKER_AUTH_CONFIG;
process.env.DOCKER_AUTH_CONFIG = '{}';

export function revealLogins(): void {
  if (own === undefined) delete process.env.DOCKER_AUTH_CONFIG;
  else process.env.DOCKER_AUTH_CONFIG = own;
}
