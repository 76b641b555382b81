package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a producer's commit or rollback of a half message.
 *
 * @param decision {@link SysFlag#TRANSACTION_COMMITTED}, {@link SysFlag#TRANSACTION_ROLLED_BACK}, or 0 for unknown
 * @param afterCheck whether this is the reply to a broker's check-back
 */
public record EndTransactionRequest(String group, HalfMessageRef half, int decision, boolean afterCheck) {
    public static EndTransactionRequest decode(Fields fields) {
        return new EndTransactionRequest(
                fields.text("producerGroup"),
                HalfMessageRef.decode(fields),
                fields.int32("commitOrRollback"),
                fields.bool("fromTransactionCheck", false));
    }

    public Frame encode() {
        return half.encode(RequestCode.END_TRANSACTION)
                .field("producerGroup", group)
                .field("commitOrRollback", decision)
                .field("fromTransactionCheck", afterCheck);
    }
}
