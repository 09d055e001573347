# Node.js, for the official TypeScript clients.
command -v npm >/dev/null || apt_install npm
