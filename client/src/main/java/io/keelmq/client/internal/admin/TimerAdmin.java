package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.send.SendClient;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.RecallRequest;
import java.io.IOException;

/** Sends the SDK's requests to recall delayed messages before they are due. Thread-safe; calls block. */
public record TimerAdmin(NameServiceClient nameService, BrokerClient brokers) {
    /**
     * Returns false if the message was already due. Throws {@link IllegalArgumentException} if the handle is malformed.
     */
    public boolean recall(String handle) throws IOException {
        RecallHandle timer;
        try {
            timer = RecallHandle.decode(handle);
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(e.remark(), e);
        }
        Frame request = new RecallRequest(timer.topic(), handle).encode(SendClient.PRODUCER_GROUP);
        return Futures.await(brokers.call(nameService.broker(timer.brokerName()), request, response -> {
            if (response.code() == ResponseCode.ILLEGAL_OPERATION) {
                return false;
            }
            BrokerClient.requireSuccess("recall a message of " + timer.topic(), response);
            return true;
        }));
    }
}
