package io.keelmq.protocol.internal.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.Base64;

/**
 * Encodes and decodes the handle that identifies a delayed message for recall. Clients decode it to find the message's
 * broker.
 */
public record RecallHandle(String topic, String brokerName, long timerOutMillis, String id) {
    public String encode() {
        String text = String.join(" ", "v1", topic, brokerName, Long.toString(timerOutMillis + 1), id);
        return Base64.getUrlEncoder().encodeToString(text.getBytes(UTF_8));
    }

    public static RecallHandle decode(String handle) {
        try {
            String[] words = new String(Base64.getUrlDecoder().decode(handle), UTF_8).split(" ", 5);
            if (words.length == 5 && words[0].equals("v1")) {
                return new RecallHandle(words[1], words[2], Long.parseLong(words[3]) - 1, words[4]);
            }
        } catch (IllegalArgumentException e) {
            // rejected below
        }
        throw new ProtocolException(ResponseCode.ILLEGAL_OPERATION, "this is not a recall handle");
    }
}
