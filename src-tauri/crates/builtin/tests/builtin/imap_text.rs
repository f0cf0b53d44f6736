//! A mail's text arrives as it was written, however its sender encoded it.

use crate::imap_mail::received;

#[tokio::test]
async fn subjects_and_names_are_read_in_any_encoding() {
    let cases: [(&[u8], &str); 9] = [
        (b"=?UTF-8?Q?M=C3?=\r\n =?utf-8?Q?=B6wen_am_Meer?=", "Möwen am Meer"),
        (b"=?utf-8?B?TcM=?= =?utf-8?Q?=B6wen?= am =?koi8-r?Q?=CD=CF=D2=C5?=", "Möwen am море"),
        (b"M\xf6wen \xfcber der K\xfcste", "Möwen über der Küste"),
        ("Möwen".as_bytes(), "Möwen"),
        (b"=?iso-8859-1?Q?M=C3=B6wen?=", "Möwen"),
        (b"=?utf-8?Q?M=F6wen_=FCber_der_K=FCste?=", "Möwen über der Küste"),
        (b"=?iso-2022-jp?B?GyRCRnwbKEI=?= =?iso-2022-jp?B?GyRCS1wbKEI=?=", "日本"),
        (b"=?gb2312?B?1uzpRg==?= =?ks_c_5601-1987?B?x9E=?=", "朱镕한"),
        (b"=?unicode-1-1-utf-7?Q?M+APY-wen?=", "Möwen"),
    ];
    let mails = cases.map(|(written, _)| {
        [b"From: ", written, b" <a@example.org>\r\nSubject: ", written, b"\r\n\r\n."].concat()
    });
    let messages = received(&mails.each_ref().map(Vec::as_slice)).await;
    let read: Vec<_> =
        messages.into_iter().map(|one| (one.title, one.sender.unwrap().name)).collect();
    assert_eq!(read, cases.map(|(_, meant)| (Some(meant.to_owned()), meant.to_owned())));
}

#[tokio::test]
async fn a_body_is_read_whatever_its_label_says() {
    let latin: &[u8] = b"M\xf6wen \xfcber der K\xfcste";
    let cases: [(&str, &[u8]); 8] = [
        ("text/plain", latin),
        ("text/html", latin),
        ("text/plain; charset=utf-8", latin),
        ("text/plain; charset=us-ascii", latin),
        ("text/plain; charset=iso-8859-1", "Möwen über der Küste".as_bytes()),
        ("text/plain; charset=unicode-1-1-utf-7", b"M+APY-wen +APw-ber der K+APw-ste"),
        (
            "text/plain\r\nContent-Transfer-Encoding: quoted-printable",
            b"M=F6wen =FCber=\r\n der K=FCste",
        ),
        ("text/plain; format=flowed; delsp=yes", "Möwen über  \r\nder Kü \r\nste".as_bytes()),
    ];
    let mails = cases.map(|(kind, body)| {
        [format!("MIME-Version: 1.0\r\nContent-Type: {kind}\r\n\r\n").as_bytes(), body].concat()
    });
    let messages = received(&mails.each_ref().map(Vec::as_slice)).await;
    let read: Vec<_> = messages.iter().map(|message| &*message.content).collect();
    assert_eq!(read, ["Möwen über der Küste"; 8]);
}

#[tokio::test]
async fn raw_letters_in_headers_are_in_the_charset_of_the_text() {
    let mail = b"Subject: \xe4\xe0\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/plain; charset=windows-1251\r\n\r\n.\r\n\
        --b\r\nContent-Type: application/pdf; name=\"\xe0\xea\xf2.pdf\"\r\n\r\n%\r\n--b--\r\n";
    let message = received(&[mail]).await.remove(0);
    assert_eq!((message.title.as_deref(), &*message.attachments[0].name), (Some("да"), "акт.pdf"));
}

#[tokio::test]
async fn a_mail_whose_nesting_trips_the_parser_still_arrives() {
    let mail = b"Subject: Tangled\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
        Content-Type: message/rfc822\r\n\r\nContent-Type: message/rfc822\r\n\r\n\r\n--b--";
    assert_eq!(received(&[mail]).await[0].title.as_deref(), Some("Tangled"));
}
