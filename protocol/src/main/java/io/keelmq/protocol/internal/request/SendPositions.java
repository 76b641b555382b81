package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Encodes and decodes the queue and offset of each message in a send response. Normally the offsets are consecutive. If
 * de-duplication found some messages already stored, the field {@code places} lists {@code queue:offset} for each
 * message, joined by commas.
 */
public final class SendPositions {
    private static final String FIELD = "places";

    /** More positions might not fit the header together with the offset ids. */
    private static final int MAX_POSITIONS = 4096;

    public record Position(int queueId, long offset) {}

    private SendPositions() {}

    public static Frame addTo(Frame response, List<Position> places) {
        return places.size() > MAX_POSITIONS || places.equals(following(places.get(0), places.size()))
                ? response
                : response.field(
                        FIELD,
                        places.stream()
                                .map(place -> place.queueId() + ":" + place.offset())
                                .collect(Collectors.joining(",")));
    }

    public static List<Position> decode(Fields response, int messages) {
        String text = response.find(FIELD);
        if (text == null) {
            SendResponse first = SendResponse.decode(response);
            return following(new Position(first.queueId(), first.queueOffset()), messages);
        }
        String[] numbers = text.split("[,:]", -1);
        if (numbers.length != 2 * messages) {
            throw ProtocolException.invalidFormat("the field places does not name each message");
        }
        return IntStream.range(0, messages)
                .mapToObj(i -> new Position(
                        (int) Fields.parse(FIELD, numbers[2 * i], 0, Integer.MAX_VALUE),
                        Fields.parse(FIELD, numbers[2 * i + 1], 0, Long.MAX_VALUE)))
                .toList();
    }

    private static List<Position> following(Position first, int messages) {
        return IntStream.range(0, messages)
                .mapToObj(i -> new Position(first.queueId(), first.offset() + i))
                .toList();
    }
}
