package io.cdcstream.server.net;

import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Optional;

/** Reads a private key as PKCS #8, or in OpenSSL's older forms for RSA and EC, which Java does not know. */
final class PrivateKeys {
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

    private PrivateKeys() {}

    /** Empty unless the bytes are the other half of this public key. */
    static Optional<PrivateKey> matching(PublicKey publicKey, String label, byte[] der) {
        try {
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(label.equals("PRIVATE KEY") ? der : wrap(der, publicKey)));
            Signature signature = Signature.getInstance(
                    switch (publicKey.getAlgorithm()) {
                        case "RSA" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> publicKey.getAlgorithm();
                    });
            signature.initSign(key);
            signature.update(VERSION_ZERO);
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            signature.update(VERSION_ZERO);
            return signature.verify(signed) ? Optional.of(key) : Optional.empty();
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    /** PKCS #8 is the older form after the name of its algorithm, with which the public key's encoding begins too. */
    private static byte[] wrap(byte[] olderForm, PublicKey publicKey) {
        byte[] encoded = publicKey.getEncoded();
        int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7F : 0);
        byte[] algorithm = Arrays.copyOfRange(encoded, start, start + 2 + (encoded[start + 1] & 0x7F));
        return element(SEQUENCE, VERSION_ZERO, algorithm, element(OCTET_STRING, olderForm));
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xFF) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7F) {
            out.write(0x81);
        }
        out.write(length);
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
