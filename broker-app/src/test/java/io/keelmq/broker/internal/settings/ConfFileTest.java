package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.keelmq.store.internal.config.FlushMode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that {@code broker.conf} is read correctly in every encoding and style that people save it in. */
class ConfFileTest {
    private static final String CLEAN = """
            storePathRootDir=/srv/new/users/tmp
            flushDiskType=SYNC_FLUSH
            deleteWhen=04;16
            autoCreateTopicEnable=false
            """;
    // In GBK the last character ends in the byte of a backslash.
    private static final String CHINESE = CLEAN.replace("flush", "# 同步刷盘 運\nflush");

    @TempDir
    Path folder;

    static Stream<Arguments> savedDifferently() throws IOException {
        Properties properties = new Properties();
        properties.load(new ByteArrayInputStream(CLEAN.getBytes(UTF_8)));
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        properties.store(stored, "由 Java 保存");
        return Stream.of(
                saved("BOM", "\uFEFF" + CLEAN, "UTF-8"),
                saved("BOM within", CLEAN.replace("flush", "\uFEFFflush"), "UTF-8"),
                saved("UTF-16LE", "\uFEFF" + CHINESE.replace("\n", "\r\n"), "UTF-16LE"),
                saved("UTF-16BE", "\uFEFF" + CHINESE, "UTF-16BE"),
                saved("UTF-16LE without BOM", CHINESE, "UTF-16LE"),
                saved("UTF-16BE without BOM", CHINESE, "UTF-16BE"),
                saved("UTF-32LE", "\uFEFF" + CHINESE, "UTF-32LE"),
                saved("UTF-32BE", "\uFEFF" + CHINESE, "UTF-32BE"),
                saved("Chinese in UTF-8", CHINESE, "UTF-8"),
                saved("Chinese in GBK", CHINESE, "GBK"),
                saved("GBK after values", CLEAN.replace("\n", " #运行 運\n"), "GBK"),
                saved("Windows-1252", "# café\n" + CLEAN.replace("=", "\u00A0=\u00A0"), "windows-1252"),
                typed("CRLF", CLEAN.replace("\n", "\r\n")),
                typed("CR", CLEAN.replace("\n", "\r")),
                typed("no last line end", CLEAN.strip()),
                typed("spaces", CLEAN.replace("=", " = ").replace("\n", " \t\n  ")),
                typed(
                        "wide spaces and signs",
                        CLEAN.replace("=", "\u3000＝\u00A0").replace(";", "；")),
                typed("colons", CLEAN.replace("=", ": ")),
                typed("no signs", CLEAN.replace("=", "\t")),
                typed("lower case", CLEAN.toLowerCase(Locale.ROOT)),
                typed("quotes", CLEAN.replace("=", "=\"").replace("\n", "\" # why\n")),
                typed("repeated key", "flushDiskType=ASYNC_FLUSH\nflushDiskType=nonsense\n" + CLEAN),
                typed("backslashes", CLEAN.replace("/", "\\")),
                typed("doubled backslashes", CLEAN.replace("/", "\\\\")),
                typed("path that ends in a backslash", CLEAN.replace("tmp", "tmp\\")),
                typed("the same, with colons", CLEAN.replace("tmp", "tmp\\").replace("=", ":")),
                typed("continued line", CLEAN.replace(";", ";\\\n    ")),
                typed("escapes", CLEAN.replace("new", "n\\u0065w")),
                argumentSet("stored by Java", stored.toByteArray()));
    }

    private static Arguments typed(String name, String text) {
        return saved(name, text, "UTF-8");
    }

    private static Arguments saved(String name, String text, String encoding) {
        return argumentSet(name, text.getBytes(Charset.forName(encoding)));
    }

    @ParameterizedTest
    @MethodSource("savedDifferently")
    void givesTheResultOfTheCleanFile(byte[] bytes) throws IOException {
        SettingsResult reading = SettingsResult.of(folder, bytes, Map.of());

        assertThat(reading.effectiveLines())
                .isEqualTo(SettingsResult.of(folder, CLEAN).effectiveLines());
        assertThat(reading.config().store().flush().mode()).isEqualTo(FlushMode.SYNC_FLUSH);
        assertThat(reading.report().warnings()).isEmpty();
    }

    @Test
    void aValueInGbkIsReadAndPointedOut() throws IOException {
        Path file = Files.write(folder.resolve("gbk"), "storePathRootDir=/数据".getBytes(Charset.forName("GBK")));
        ValidationReport report = new ValidationReport();

        assertThat(ConfFile.read(file, report)).extracting(SettingEntry::value).containsExactly("/数据");
        assertThat(report.warnings()).singleElement().asString().contains(":1:", "GBK");
    }

    @Test
    void aHashThatNumbersAFolderIsNoComment() throws IOException {
        assertThat(SettingsResult.of(folder, "storePathRootDir=/disk #2/a#b")
                        .config()
                        .store()
                        .root())
                .isEqualTo(Path.of("/disk #2/a#b"));
    }

    @Test
    void aLineAppendedToUtf16IsNotSilentlyLost() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write("\uFEFFbrokerName=a\n".getBytes(StandardCharsets.UTF_16LE));
        bytes.write("flushDiskType=SYNC_FLUSH\n".getBytes(UTF_8));

        assertThat(SettingsResult.of(folder, bytes.toByteArray(), Map.of()).onlyError())
                .contains("mixes UTF-16");
    }

    @Test
    void aFileThatIsNotASettingsFileIsRejected() throws IOException {
        String prose = IntStream.range(0, 5000).mapToObj(i -> "word" + i).collect(Collectors.joining("\n"));
        ProcessEnvironment environment = new ProcessEnvironment(folder, folder, Map.of(), Map.of());

        assertThat(SettingsResult.of(folder, "PK\3\4\0\0\10").onlyError()).contains("not text");
        assertThat(SettingsResult.of(folder, "#".repeat(ConfFile.MAX_BYTES + 1)).onlyError())
                .contains("1 MiB");
        assertThat(SettingsResult.of(folder, prose).onlyError()).contains("5000 unknown keys");
        assertThat(SettingsResult.of(folder.resolve("absent"), environment).onlyError())
                .contains("absent does not exist");
        assertThat(SettingsResult.of(folder, environment).onlyError()).contains("cannot be read");
    }

    @Test
    void aCorruptedFileGivesSettingsOrAnError() throws IOException {
        Random random = new Random(1);
        byte[] special = "\\\"'#=: \n\r\0u9".getBytes(UTF_8);
        for (int round = 0; round < 1000; round++) {
            byte[] bytes = Arrays.copyOf(CHINESE.getBytes(UTF_8), 1 + random.nextInt(CHINESE.length()));
            for (int i = random.nextInt(8); i > 0; i--) {
                bytes[random.nextInt(bytes.length)] =
                        random.nextBoolean() ? special[random.nextInt(special.length)] : (byte) random.nextInt();
            }
            SettingsResult reading = SettingsResult.of(folder, bytes, Map.of());

            assertThat(reading.settings().isPresent())
                    .as(HexFormat.of().formatHex(bytes))
                    .isEqualTo(reading.report().errors().isEmpty());
        }
    }
}
