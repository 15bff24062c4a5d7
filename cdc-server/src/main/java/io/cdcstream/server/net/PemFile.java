package io.cdcstream.server.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** The blocks of a PEM file. Text around them, indentation, any line ending, and UTF-16 are fine. */
public final class PemFile {
    private static final int LARGEST_FILE = 1 << 20;
    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]++)-----(.*?)-----END \\1-----");

    private final Path path;
    private final String option;
    private final List<Block> blocks;

    /** {@code body} may be a private key, so it is not printed. */
    record Block(String label, String body) {
        @Override
        public String toString() {
            return label;
        }
    }

    private PemFile(Path path, String option, List<Block> blocks) {
        this.path = path;
        this.option = option;
        this.blocks = blocks;
    }

    /** {@code option} is the one that named the file, for messages. */
    public static PemFile read(Path path, String option) {
        try (InputStream in = Files.newInputStream(path)) {
            String text = new String(in.readNBytes(LARGEST_FILE), ISO_8859_1).replace("\0", "");
            return new PemFile(
                    path,
                    option,
                    BLOCK.matcher(text)
                            .results()
                            .map(block -> new Block(block.group(1), block.group(2)))
                            .toList());
        } catch (IOException e) {
            String reason = e instanceof NoSuchFileException
                    ? "does not exist"
                    : e instanceof AccessDeniedException
                            ? "may not be read by this user"
                            : "cannot be read: " + e.getMessage();
            throw new PemFile(path, option, List.of()).problem(reason, "Check the path and its permissions.");
        }
    }

    /** At least one. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : blocks) {
            if (block.label().equals("CERTIFICATE")) {
                try {
                    certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(decode(block))));
                } catch (CertificateException e) {
                    throw damaged(block);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw lacks("certificate", "Give the file with BEGIN CERTIFICATE in it.");
        }
        return certificates;
    }

    Block privateKey() {
        Block key = blocks.stream()
                .filter(block ->
                        block.label().endsWith("PRIVATE KEY") && !block.label().startsWith("OPENSSH"))
                .findFirst()
                .orElseThrow(() -> lacks("private key", "Give --tls-key the file with BEGIN PRIVATE KEY in it."));
        if (key.label().startsWith("ENCRYPTED") || key.body().contains("Proc-Type:")) {
            throw problem(
                    "holds a key that is locked with a pass phrase",
                    "Make an unlocked copy that only the server's user can read: openssl pkey -in FILE -out server.key");
        }
        return key;
    }

    byte[] decode(Block block) {
        try {
            // A file that went through an environment variable or JSON may have its line ends spelt out.
            return Base64.getMimeDecoder().decode(block.body().replaceAll("\\\\[rn]", ""));
        } catch (IllegalArgumentException e) {
            throw damaged(block);
        }
    }

    private CdcException lacks(String what, String fix) {
        return blocks.isEmpty()
                ? problem(
                        "is not in PEM form, or is cut short",
                        "Convert it, as with 'openssl pkcs12 -nodes -in FILE -out server.pem' or 'openssl x509 -inform der'.")
                : problem(
                        "holds no %s, only: %s"
                                .formatted(
                                        what,
                                        blocks.stream()
                                                .map(Block::label)
                                                .distinct()
                                                .collect(joining(", "))),
                        fix);
    }

    private CdcException damaged(Block block) {
        return problem("has a damaged " + block.label(), "Copy the file again.");
    }

    CdcException problem(String what, String fix) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT, "%s, the file of %s, %s.".formatted(path, option, what), fix);
    }
}
