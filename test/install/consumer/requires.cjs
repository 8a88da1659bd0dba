const { createClient } = require('ebbcache/client');

const [url, token] = process.argv.slice(2);
const cache = createClient({ url, token });
cache.set('b', 'works');
cache.get('b').then(console.log);
