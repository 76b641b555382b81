package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PopMemoryTest extends PopFixture {
    private static final int MESSAGES = 12;

    @Test
    void aPopThatIsRefusedForItsSizeLeasesNothing() throws IOException {
        startWith("maxUnsentBytes=256K");
        RawClient producer = connectWithTopic(1);
        for (int i = 0; i < MESSAGES; i++) {
            producer.ok(send(TOPIC, 0, "", new byte[4 << 20]));
        }
        assertThat(maxOffset(producer)).isEqualTo(MESSAGES);
        Map<RawClient, Frame> pops = new LinkedHashMap<>();
        for (int i = 0; i < 2 * MESSAGES; i++) {
            pops.put(connect(), pop(GROUP, TOPIC, LONG, 0));
        }
        for (Map.Entry<RawClient, Frame> pop : pops.entrySet()) {
            pop.getKey().start(pop.getValue());
        }

        List<RecordView> received = new ArrayList<>();
        List<Integer> codes = new ArrayList<>();
        for (Map.Entry<RawClient, Frame> pop : pops.entrySet()) {
            Frame response = pop.getKey().responseTo(pop.getValue());
            codes.add(response.code());
            received.addAll(records(response));
        }
        assertThat(codes).contains(ResponseCode.SYSTEM_BUSY);
        assertThat(committed(producer, GROUP, TOPIC)).isEqualTo(received.size());

        while (received.size() < MESSAGES) {
            received.addAll(records(producer.ok(pop(GROUP, TOPIC, LONG, WAIT))));
        }
        assertThat(received).extracting(RecordView::queueOffset).doesNotHaveDuplicates();
        assertThat(received).allMatch(record -> record.reconsumeTimes() == 0);
    }
}
