package io.keelmq.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests a broadcasting consumer whose offset file is damaged. */
@Tag("any-broker")
class OffsetFileTest extends SdkFixture {
    @TempDir
    Path folder;

    private PushConsumer.Builder broadcast(Path file) {
        return push().broadcast(file).startFrom(StartPosition.latest());
    }

    /** T stands for the topic, and a bar for the end of a line. */
    @ParameterizedTest
    @CsvSource({
        "'',0",
        "top,0",
        "T 0 1,0",
        "T 0 1 broker,0",
        "T 0 1 broker-a|,1",
        "T 0 1 broker-a|en,1",
        "other 0 9 broker-a|,0"
    })
    void aTruncatedFileSkipsNothing(String content, int first) throws IOException {
        createTopic(1);
        sendAll(numbers(0, 3));
        Path file = Files.writeString(
                folder.resolve("offsets"), content.replace("T", topic).replace('|', '\n'));

        awaitBodies(collect(broadcast(file)), numbers(first, 3));
    }

    @Test
    void aTopicThatACompleteFileLacksBeginsAtTheStartPosition() throws IOException {
        createTopic(1);
        sendAll(numbers(0, 3));
        Path file = Files.writeString(folder.resolve("offsets"), "\uFEFFother 0 9 broker-a\r\nend");

        Collection<ReceivedMessage> received = collect(broadcast(file));
        sendAll(numbers(3, 4));

        awaitBodies(received, numbers(3, 4));
    }
}
