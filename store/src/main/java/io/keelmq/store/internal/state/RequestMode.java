package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * Says whether a consumer group consumes a topic by POP or by pull, when its clients leave that to the broker.
 *
 * @param sharedMembers with POP, the number of other consumers whose queues each consumer also reads; 0 for all
 */
public record RequestMode(String group, String topic, boolean pop, int sharedMembers) {
    void writeTo(FieldCodec out) {
        out.putText(group).putText(topic).putFlag(pop).putInt(sharedMembers);
    }

    static RequestMode read(ByteBuffer in) {
        return new RequestMode(FieldCodec.getText(in), FieldCodec.getText(in), FieldCodec.getFlag(in), in.getInt());
    }
}
