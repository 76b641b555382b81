package io.keelmq.protocol.internal.frame;

import java.security.Key;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the signature of a request in place, as {@link RequestSigner} or a RocketMQ client computed it. Not
 * thread-safe.
 */
public final class SignatureVerifier {
    private static final String UNIQUE_KEY_QUERY = "_UNIQUE_KEY_QUERY";

    /** Clients up to RocketMQ 4.9.3 add the field {@code _UNIQUE_KEY_QUERY} after signing. */
    private static final int LAST_VERSION_WITHOUT_IT = 399;

    private final Mac mac = RequestSigner.newMac();
    private final int[] order = new int[ParsedHeader.MAX_FIELDS];
    private @Nullable Key lastKey;

    /** Compares in constant time, so the duration does not reveal how close a wrong signature was. */
    @SuppressWarnings("ReferenceEquality") // only avoids setting the same key again
    public boolean matches(FrameView request, Key key) {
        int signature = request.field(RequestSigner.SIGNATURE);
        if (signature == FrameView.ABSENT) {
            return false;
        }
        if (key != lastKey) {
            RequestSigner.init(mac, key);
            lastKey = key;
        }
        int count = sortFields(request);
        if (matchesWithout(request, count, signature, signature)) {
            return true;
        }
        int late = request.field(UNIQUE_KEY_QUERY);
        return late != FrameView.ABSENT
                && ClientVersion.of(request).version() <= LAST_VERSION_WITHOUT_IT
                && matchesWithout(request, count, signature, late);
    }

    /**
     * Sorts the fields by name, and returns the number of distinct names. Of a repeated field it keeps the last, which
     * handlers see too.
     */
    private int sortFields(FrameView request) {
        int count = 0;
        for (int field = 0; field < request.fieldCount(); field++) {
            int at = placeOf(request, field, count);
            if (at == count || request.compareNames(order[at], field) != 0) {
                System.arraycopy(order, at, order, at + 1, count++ - at);
            }
            order[at] = field;
        }
        return count;
    }

    private int placeOf(FrameView request, int field, int count) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (request.compareNames(order[middle], field) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private boolean matchesWithout(FrameView request, int count, int signature, int leftOut) {
        byte[] header = request.bytes();
        for (int i = 0; i < count; i++) {
            int field = order[i];
            if (field != signature && field != leftOut) {
                mac.update(header, request.valueFrom(field), request.valueTo(field) - request.valueFrom(field));
            }
        }
        mac.update(request.source().slice(request.bodyAt(), request.bodyBytes()));
        return MessageDigest.isEqual(
                Base64.getEncoder().encode(mac.doFinal()),
                Arrays.copyOfRange(header, request.valueFrom(signature), request.valueTo(signature)));
    }
}
