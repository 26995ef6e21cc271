import {exit} from 'node:process';
import {parentPort} from 'node:worker_threads';

import {serve} from './server';

// In a worker, `exit` ends only that worker.
parentPort?.on('message', serve({send: message => parentPort?.postMessage(message), stop: () => exit()}));
