// Whether every acknowledged upload is stored exactly once, through the loss of a replica and of PostgreSQL.
import { CLI, printHeader, printRow } from './measure.ts';
import { startPostgres } from './team/postgres.ts';
import { storm } from './team/storm.ts';

const SIZE = { uploads: 2000, clients: 32, testsPerUpload: 500 };

const cluster = await startPostgres();
const { distinct, stored, repeated, faults } = await storm(CLI, cluster, SIZE).finally(cluster.remove);
printHeader('Uploads', 'Distinct', 'Stored', 'Requests sent again', 'Differences from a recount');
printRow(SIZE.uploads, distinct, stored, repeated, faults.join('; ') || 'none');
process.exitCode = faults.length > 0 ? 1 : 0;
