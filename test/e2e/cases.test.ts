import { describeCases } from '../support/cases/suite.js';
import { api, server } from '../support/shared-server.js';

describeCases({ server, api });
