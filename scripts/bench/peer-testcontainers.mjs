// What a user would write with Testcontainers alone. Arguments: the tests' image, PostgreSQL's, and the project.
import { GenericContainer, Wait } from 'testcontainers';

const [tests = '', postgres = '', project = ''] = process.argv.slice(2);
const database = await new GenericContainer(postgres)
  .withWaitStrategy(Wait.forLogMessage(/ready to accept connections/))
  .start();
const runner = await new GenericContainer(tests)
  .withNetworkMode(`container:${database.getId()}`)
  .withBindMounts([{ source: project, target: '/project' }])
  .withWorkingDir('/project')
  .withCommand(['sleep', 'infinity'])
  .start();
const { exitCode, output } = await runner.exec(['pytest']);
console.log(output);
await Promise.all([runner.stop(), database.stop()]);
process.exit(exitCode);
