package io.keelmq.common.internal.tls;

import io.keelmq.common.internal.file.SmallFile;
import io.keelmq.common.internal.file.TextLines;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads the certificates and the private key from a PEM file, and ignores any text around them. No error message quotes
 * the file.
 */
final class PemFile {
    private static final Pattern MARK =
            Pattern.compile("-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----", Pattern.CASE_INSENSITIVE);

    private final Path file;
    private final List<Map.Entry<String, String>> blocks = new ArrayList<>();

    PemFile(Path file) throws IOException {
        this.file = file;
        // A file on one line, as in a variable or a JSON string, may have its line ends written as escapes.
        String text = TextLines.lines(SmallFile.read(file)).stream()
                .map(TextLines.Line::tidy)
                .collect(Collectors.joining(" "))
                .replaceAll("\\\\[rn]", " ");
        int start = -1;
        for (Matcher mark = MARK.matcher(text); mark.find(); ) {
            boolean begins = mark.group(1).equalsIgnoreCase("BEGIN");
            if (begins == start >= 0) {
                throw cutShort();
            }
            if (!begins) {
                blocks.add(Map.entry(
                        mark.group(2).toUpperCase(Locale.ROOT),
                        text.substring(start, mark.start()).replace(" ", "")));
            }
            start = begins ? mark.end() : -1;
        }
        if (start >= 0) {
            throw cutShort();
        }
    }

    private IOException cutShort() {
        return new IOException(file + " is cut short: its BEGIN and END lines do not pair up");
    }

    /** Throws if there is none. */
    List<X509Certificate> certificates() throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Map.Entry<String, String> block : blocks) {
            if (block.getKey().equals("CERTIFICATE")) {
                try {
                    certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                            .generateCertificate(
                                    new ByteArrayInputStream(Base64.getDecoder().decode(block.getValue()))));
                } catch (CertificateException | IllegalArgumentException e) {
                    throw new IOException(
                            "certificate " + (certificates.size() + 1) + " in " + file + " is damaged", e);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " has no block that starts with -----BEGIN CERTIFICATE-----");
        }
        return certificates;
    }

    /** In PKCS #8, or in the older forms for RSA and EC, which leave the algorithm to the public key. */
    PrivateKey privateKey(PublicKey partner) throws IOException {
        Map.Entry<String, String> block = blocks.stream()
                .filter(each -> each.getKey().endsWith("PRIVATE KEY"))
                .findFirst()
                .orElseThrow(
                        () -> new IOException(file + " has no block that starts with -----BEGIN PRIVATE KEY-----"));
        if (block.getKey().startsWith("ENCRYPTED") || block.getValue().startsWith("Proc-Type")) {
            throw new IOException("the key in " + file
                    + " is encrypted. 'openssl pkey' writes one that is not; give that the mode 600");
        }
        try {
            byte[] key = Base64.getDecoder().decode(block.getValue());
            return KeyFactory.getInstance(partner.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(
                            block.getKey().equals("PRIVATE KEY") ? key : asPkcs8(key, partner)));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(
                    "the key in " + file + " is damaged, or is no " + partner.getAlgorithm()
                            + " key as the certificate's is",
                    e);
        }
    }

    /** {@code SEQUENCE { INTEGER 0, algorithm, OCTET STRING key }}; the algorithm is the first member of the public key. */
    private static byte[] asPkcs8(byte[] key, PublicKey partner) {
        byte[] encoded = partner.getEncoded();
        int algorithmAt = 2 + (encoded[1] < 0 ? encoded[1] & 0x7F : 0);
        int algorithmBytes = 2 + encoded[algorithmAt + 1];
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        members.writeBytes(new byte[] {0x02, 1, 0});
        members.write(encoded, algorithmAt, algorithmBytes);
        members.writeBytes(element(0x04, key));
        return element(0x30, members.toByteArray());
    }

    private static byte[] element(int tag, byte[] content) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (content.length > 0xFF) {
            out.write(0x82);
            out.write(content.length >> 8);
        } else if (content.length > 0x7F) {
            out.write(0x81);
        }
        out.write(content.length);
        out.writeBytes(content);
        return out.toByteArray();
    }
}
