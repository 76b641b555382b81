package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes the header fields that identify a broker to a name server.
 *
 * @param id 0 for a master
 */
public record BrokerIdentity(String cluster, String name, long id, String address) {
    public static BrokerIdentity decode(Fields fields) {
        return new BrokerIdentity(
                word(fields, "clusterName"),
                word(fields, "brokerName"),
                Fields.parse("brokerId", fields.text("brokerId", "0"), 0, Long.MAX_VALUE),
                word(fields, "brokerAddr"));
    }

    /** Restricts the value, because it ends up in routes, logs and terminals. */
    private static String word(Fields fields, String name) {
        String value = fields.text(name);
        if (!value.matches("[!-~]{1,300}")) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, name + " must be 1 to 300 visible ASCII characters");
        }
        return value;
    }

    public Frame encode(int code) {
        return Frame.request(code)
                .field("clusterName", cluster)
                .field("brokerName", name)
                .field("brokerId", id)
                .field("brokerAddr", address);
    }
}
