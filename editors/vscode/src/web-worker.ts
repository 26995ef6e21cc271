import {serve} from './server';

const receive = serve({
  send: message => postMessage(message),
  stop: () => {
    // A browser does not tell of a worker's end.
    postMessage(null);
    close();
  },
});
onmessage = event => receive(event.data);
