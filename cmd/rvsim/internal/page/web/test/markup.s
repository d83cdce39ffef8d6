# </script><img src=x onerror="document.title = 'owned'"><!--
        .globl main
main:   vsetivli zero, 4, e32, m1, ta, ma
        vid.v   v1
        vslidedown.vi v2, v1, 1
        la      a0, text
        tail    puts

        .data
text:   .asciz  "</script><img src=y><script>document.title = 'owned'</script>"
