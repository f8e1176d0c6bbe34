export interface EngineAdvice {
  start: string;
  permission: string;
  memory: string;
  disk: string;
}

/** What a user of each OS can do about the engine. */
export function engineAdvice(platform: NodeJS.Platform): EngineAdvice {
  if (platform === 'win32') {
    return {
      start: 'Start Docker Desktop, Rancher Desktop or Podman. To install one: winget install Docker.DockerDesktop',
      permission: 'Add your account to the docker-users group, then sign out and in again.',
      memory: 'Raise "memory" under [wsl2] in %UserProfile%\\.wslconfig, then run: wsl --shutdown',
      disk: 'Run "contract clean", or free space on the drive that holds the engine\'s WSL disk.',
    };
  }
  if (platform === 'darwin') {
    return {
      start:
        'Start Docker Desktop, Colima, OrbStack or Podman. To install one: brew install colima docker && colima start',
      permission: 'Another account started this engine. Quit it there and start it from yours.',
      memory:
        "Raise the memory in Docker Desktop's Settings > Resources, or run: colima stop && colima start --memory 4",
      disk: 'Run "contract clean", or enlarge the disk in Docker Desktop\'s Settings > Resources or with colima start --disk.',
    };
  }
  return {
    start: 'Run again with --setup to install and start Docker, or start an engine yourself.',
    permission: 'Run: sudo usermod -aG docker "$USER", then log out and in again.',
    memory: "Give this machine, or the engine's virtual machine, more memory.",
    disk: 'Run "contract clean", or see what else fills it with: docker system df',
  };
}
