#!/usr/bin/env node
import './node-version.js';

// A static import would be parsed before the version is checked.
import('../apps/server/dist/main.js');
