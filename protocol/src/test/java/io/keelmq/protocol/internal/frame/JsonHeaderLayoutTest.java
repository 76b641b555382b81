package io.keelmq.protocol.internal.frame;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** What a view has read before must not change how it reads a header. */
class JsonHeaderLayoutTest {
    /** A tilde stands for a backslash. */
    private static final List<String> HEADERS = List.of(
            "{'code':310,'extFields':{'b':'orders','e':'12','i':'KEYS~u0001order-17~u0002TAGS~u0001paid~n~u00e9~~xyzxyzx'},"
                    + "'flag':0,'opaque':1234567,'version':475}",
            "{'code':12,'extFields':{'topic':'orders','n':15,'x':{'y':'zzzzzzzz'}},'remark':'a~tb','opaque':100}",
            "{'opaque':17,'code':1,'extFields':{'a':'one~ntwo and three','b':'four~nfive and six'},'opaque':'21'}",
            "{'code':1,'extFields':{'a~u0062':'some text','c':'~ud83dtext that follows'},'opaque':-100,'flag':2}");

    private static final String REPLACEMENTS = "0123456789abcu\"\\,:{} .-\1";

    @Property(seed = "1", tries = 2000)
    void aUsedViewReadsWhatANewOneReads(@ForAll long seed) {
        Random random = new Random(seed);
        FrameView used = new FrameView();
        byte[] usual = Frames.json(HEADERS.get(random.nextInt(HEADERS.size())).replace('~', '\\'));
        for (int step = 0; step < 40; step++) {
            byte[] frame = usual.clone();
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                frame[random.nextInt(FrameLayout.PREFIX_BYTES, frame.length)] =
                        (byte) REPLACEMENTS.charAt(random.nextInt(REPLACEMENTS.length()));
            }
            if (random.nextInt(20) == 0) {
                frame = FrameWriter.encode(Frame.request(7).field("b", "other"), HeaderEncoding.BINARY);
            }
            assertThat(read(used, frame)).isEqualTo(read(new FrameView(), frame));
        }
    }

    private static String read(FrameView view, byte[] bytes) {
        try {
            Frame frame = view.wrap(ByteBuffer.wrap(bytes), 0, bytes.length).toFrame();
            return "%d %d %b %s %s %d"
                    .formatted(
                            view.code(),
                            view.opaque(),
                            view.isOneWay(),
                            frame.remark(),
                            frame.fields(),
                            view.field('b'));
        } catch (MalformedFrameException e) {
            return e.toString();
        }
    }
}
