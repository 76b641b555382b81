package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.send.Sender;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.RecallRequest;
import java.io.IOException;

/** Withdraws delayed messages. Any thread; calls block. */
public record TimerAdmin(NameService nameService, Brokers brokers) {
    /** False if it was due already. Throws {@link IllegalArgumentException} if this is no handle. */
    public boolean recall(String handle) throws IOException {
        RecallHandle timer;
        try {
            timer = RecallHandle.decode(handle);
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(e.remark(), e);
        }
        Frame request = new RecallRequest(timer.topic(), handle).encode(Sender.PRODUCER_GROUP);
        return Futures.await(brokers.ask(nameService.broker(timer.brokerName()), request, answer -> {
            if (answer.code() == ResponseCode.ILLEGAL_OPERATION) {
                return false;
            }
            Brokers.succeeded("recall a message of " + timer.topic(), answer);
            return true;
        }));
    }
}
