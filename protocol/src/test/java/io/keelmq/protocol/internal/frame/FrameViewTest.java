package io.keelmq.protocol.internal.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.protocol.internal.request.SendField;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrameViewTest {
    @Test
    void acceptsTheHeadersThatRocketMqAccepts() {
        Frame frame = Frames.read(
                Frames.json(
                        " {\n'opaque' : -7, 'later':{'a':[1,{'b':'}'}],'c':[]},\t'remark':null,"
                                + "'extFields':{ 'n':12,'t' : true,'gone':null,'raw':'a\1b','deep':{'x':1},'n':'13','e':''},'code':'105' }\r\n"));

        assertThat(frame.code()).isEqualTo(105);
        assertThat(frame.opaque()).isEqualTo(-7);
        assertThat(frame.remark()).isNull();
        assertThat(frame.fields()).isEqualTo(Map.of("n", "13", "t", "true", "raw", "a\1b", "e", ""));
    }

    @Test
    void unescapesEverythingThatJsonEscapes() {
        String escapes = "~' ~~ ~/ ~b~f~n~r~t ~u0001~u000a~u00e9~u4e2D ~ud83d~udcb0 ~ud83d!".replace('~', '\\');

        assertThat(Frames.read(Frames.json("{'code':1,'extFields':{'i':'" + escapes + "'}}"))
                        .find("i"))
                .isEqualTo("\" \\ / \b\f\n\r\t \1\né中 💰 ?!");
    }

    @Test
    void theLastOfARepeatedFieldCounts() {
        FrameView view = Frames.view(Frames.json("{'code':310,'extFields':{'b':'first','bb':'x','b':'last'}}"));

        assertThat(view.value(view.field('b'))).isEqualTo("last");
        assertThat(view.find("b")).isEqualTo("last");
        assertThat(view.field('c')).isEqualTo(FrameView.ABSENT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{}",
                "{'code':}",
                "{'code':1",
                "{'code':1,,}",
                "{'code':1}x",
                "{'code':1.x}",
                "{'code':[]}",
                "{'code':1,'opaque':2147483648}",
                "{'code':1,'remark':'open}",
                "{'code':1,'remark':'\\x'}",
                "{'code':1,'remark':'\\",
                "{'code':1,'extFields':{'a':'",
                "{'code':1,'extFields':{'a' 'b'}}",
                "{code:1}"
            })
    void refusesBrokenJson(String header) {
        assertThatThrownBy(() -> Frames.view(Frames.json(header))).isInstanceOf(MalformedFrameException.class);
    }

    @Test
    void boundsNestingAndFields() {
        String fields =
                IntStream.range(0, 300).mapToObj(i -> "'k" + i + "':'v'").collect(Collectors.joining(","));

        assertThatThrownBy(() -> Frames.view(Frames.json("{'code':1,'x':" + "[".repeat(500_000))))
                .hasMessageContaining("nested deeper");
        assertThatThrownBy(() -> Frames.view(Frames.json("{'code':1,'extFields':{" + fields + "}}")))
                .hasMessageContaining("more than 256 fields");
    }

    @ParameterizedTest
    @CsvSource({
        "00FFFFFD00000000,claims 16777213",
        "FFFFFFFF00000000,claims 4294967295",
        "0000000300000000,claims 3",
        "1603010200010001,TLS",
        "0000001002000001,encoding 2",
        "000000100000000D,header claims 13",
        "0080000000200000,header claims 2097152"
    })
    void refusesAPrefixThatCannotBeAFrame(String hex, String cause) {
        assertThatThrownBy(() ->
                        FrameLayout.frameBytes(ByteBuffer.wrap(HexFormat.of().parseHex(hex)), 0))
                .isInstanceOf(MalformedFrameException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void numbersAreCheckedAndNamedInTheError() {
        FrameView view = Frames.view(
                Frames.json("{'code':310,'extFields':{'e':'-1','f':'2147483648','g':'9223372036854775807','h':'1x'}}"));

        assertThat(SendField.QUEUE_ID.int32(view)).isEqualTo(-1);
        assertThat(SendField.BORN_TIME.int64(view)).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(() -> SendField.SYS_FLAG.int32(view)).hasMessage("the field sysFlag is out of range");
        assertThatThrownBy(() -> SendField.FLAG.int32(view)).hasMessage("the field flag is not a whole number");
        assertThatThrownBy(() -> SendField.TOPIC.text(view)).hasMessage("the field topic is missing");
    }
}
