export interface EngineAdvice {
  start: string;
  permission: string;
  memory: string;
}

/** What a user of each OS can do about the engine. */
export function engineAdvice(platform: NodeJS.Platform): EngineAdvice {
  if (platform === 'win32') {
    return {
      start: 'Start Docker Desktop, Rancher Desktop or Podman. To install one: winget install Docker.DockerDesktop',
      permission: 'Add your account to the docker-users group, then sign out and in again.',
      memory: 'Raise "memory" under [wsl2] in %UserProfile%\\.wslconfig, then run: wsl --shutdown',
    };
  }
  if (platform === 'darwin') {
    return {
      start:
        'Start Docker Desktop, Colima, OrbStack or Podman. To install one: brew install colima docker && colima start',
      permission: 'Another account started this engine. Quit it there and start it from yours.',
      memory:
        "Raise the memory in Docker Desktop's Settings > Resources, or run: colima stop && colima start --memory 4",
    };
  }
  return {
    start: 'Run again with --setup to install and start Docker, or start an engine yourself.',
    permission: 'Run: sudo usermod -aG docker "$USER", then log out and in again.',
    memory: "Give this machine, or the engine's virtual machine, more memory.",
  };
}
