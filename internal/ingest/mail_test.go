package ingest

import "testing"

const mailbox = `From ada@example.org Tue Mar  2 18:00:00 2021
Message-ID: <1@example.org>
From: =?utf-8?q?Ad=C3=A1?= <ada@example.org>
To: ben@example.org, "Marsh, Cy" <cy@example.org>
Subject: =?koi8-r?b?y8/U?=
 again
Date: Tue, 2 Mar 2021 18:00:00 +0100
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

caf=E9 au l=
ait
>From here

From there on
--inner
Content-Type: text/html

<p>not this</p>
--inner--
--outer
Content-Type: text/plain
Content-Disposition: attachment; filename=a.txt

nor this
--outer--

From - Wed Mar  3 09:00:00 2021
Message-ID: <2@example.org>
Content-Type: text/html
Content-Transfer-Encoding: base64

!!!!

From MAILER-DAEMON Wed Mar  3 09:00:00 2021
To: undisclosed-recipients:;
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: base64

PHA+YSAmYW1wOyBiPC9wPg==
`

func TestMail(t *testing.T) {
	check(t, "f", []example{
		{"mailbox", Options{}, mailbox, []string{
			`1@example.org {"from":"Adá <ada@example.org>","to":["ben@example.org","Marsh, Cy <cy@example.org>"],"subject":"кот again",` +
				`"date":"2021-03-02T18:00:00+01:00","body":"café au lait\nFrom here\n\nFrom there on"}`,
			"bad: f:34: cannot decode the mail's text…",
			`* {"to":["undisclosed-recipients:;"],"body":"a & b"}`}},
		{"one message", Options{Format: "mbox"}, "Message-ID: <a>\nDate: soon\n\n>From x", []string{`a {"date":"soon","body":">From x"}`}},
		{"not mail", Options{Format: "mbox"}, "just some words\n", []string{"bad: f:1: this is not a mail…"}},
	})
}
