package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;

/**
 * How a group that leaves the choice to the broker consumes a topic.
 *
 * @param sharedMembers with POP, of how many other members each also takes the queues; 0 for all
 */
public record RequestMode(String group, String topic, boolean pop, int sharedMembers) {
    void writeTo(FieldCodec out) {
        out.putText(group).putText(topic).putFlag(pop).putInt(sharedMembers);
    }

    static RequestMode read(ByteBuffer in) {
        return new RequestMode(FieldCodec.getText(in), FieldCodec.getText(in), FieldCodec.getFlag(in), in.getInt());
    }
}
