package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes an operator's request to commit or roll back the half message with this id. */
public record DecideTransactionRequest(String id, boolean commit) {
    public static DecideTransactionRequest decode(Fields fields) {
        String decision = fields.text("decision");
        if (!decision.equals("commit") && !decision.equals("rollback")) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "decision must be commit or rollback");
        }
        return new DecideTransactionRequest(fields.text("msgId"), decision.equals("commit"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.DECIDE_TRANSACTION)
                .field("msgId", id)
                .field("decision", commit ? "commit" : "rollback");
    }
}
