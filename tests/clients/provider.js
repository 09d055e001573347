// An OpenID provider on loopback that issues JWT access tokens: node provider.js PORT KEYS_FILE
// The first key in the file signs. Each client stands for one person.
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, keysFile] = process.argv.slice(2);
const groups = { alice: ["engineering"], bob: ["hiring"] };

new Provider(`http://127.0.0.1:${port}`, {
  jwks: JSON.parse(readFileSync(keysFile, "utf8")),
  scopes: ["openid", "examine"],
  clients: Object.keys(groups).map((name) => ({
    client_id: name,
    client_secret: "secret",
    grant_types: ["client_credentials"],
    response_types: [],
    redirect_uris: [],
  })),
  ttl: { ClientCredentials: 600 },
  extraTokenClaims: (_, token) => ({ realm: { roles: groups[token.clientId] } }),
  features: {
    clientCredentials: { enabled: true },
    devInteractions: { enabled: false },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, audience) => ({ audience, scope: "examine", accessTokenFormat: "jwt" }),
    },
  },
}).listen(Number(port), "127.0.0.1");
