// Checks a minisign signature: node verify.cjs FILE PUBLIC_KEY COMMENT. It exits 0 only if FILE.minisig holds.
// Every GitHub runner has Node.js, while its OpenSSL may be too old to check Ed25519 from the command line.
const crypto = require("crypto");
const fs = require("fs");

// A key and a signature each start with their algorithm and the key's id.
const HEADER_BYTES = 10;
// What makes a bare Ed25519 key one in DER.
const DER_PREFIX = Buffer.from("302a300506032b6570032100", "hex");

const withoutHeader = (base64) => Buffer.from(base64, "base64").subarray(HEADER_BYTES);

function isSigned(file, publicKey, comment) {
  const der = Buffer.concat([DER_PREFIX, withoutHeader(publicKey)]);
  const key = crypto.createPublicKey({ key: der, format: "der", type: "spki" });
  const lines = fs.readFileSync(`${file}.minisig`, "utf8").split("\n");

  // One signature covers the file's hash, and a second one covers that signature and the comment.
  const digest = crypto.createHash("blake2b512").update(fs.readFileSync(file)).digest();
  const signature = withoutHeader(lines[1]);
  const claim = Buffer.concat([signature, Buffer.from(comment)]);
  const countersignature = Buffer.from(lines[3], "base64");
  return crypto.verify(null, digest, key, signature) && crypto.verify(null, claim, key, countersignature);
}

try {
  process.exitCode = isSigned(...process.argv.slice(2)) ? 0 : 1;
} catch (error) {
  console.error(`The key or the signature could not be read: ${error.message}`);
  process.exitCode = 1;
}
